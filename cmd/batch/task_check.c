#include "cmd/batch/task_check.h"

#include <string.h>

#include "cmd/args/options.h"
#include "cmd/term/messages.h"

static bool plan_like(cli_task *self, const cli_record *record)
{
    hp_recipe *recipe = &self->recipe;
    bool integers = hp_type_is_levels(record->type) && !recipe->keep_type;
    recipe->format = record->format;
    recipe->depth = integers ? 8 * hp_type_bytes(record->type) : 0;
    /* Stating a layout that it has anyway would refuse an array that is no image. */
    bool usual = record->layout == HP_LAYOUT_CHW && recipe->input_layout != HP_LAYOUT_HWC;
    recipe->layout = usual ? HP_LAYOUT_UNSTATED : record->layout;
    if (!cli_task_open(self) || !hp_job_plan(&self->job, record->format))
        return false;
    /* If the steps do not lead to that type by themselves, it came from --dtype. */
    if (self->job.chain.tensor.type == record->type || recipe->dtype_given || recipe->keep_type ||
        strcmp(self->input->path, "-") == 0 || !self->job.reader.input.regular)
        return true;
    recipe->dtype_given = true;
    recipe->dtype = record->type;
    hp_job_close(&self->job);
    return cli_task_open(self) && hp_job_plan(&self->job, record->format);
}

bool cli_task_check(cli_task *self)
{
    hp_job *job = &self->job;
    const char *manifest = cli_input_name(self->batch->shared[CLI_CHECK].text);
    cli_record *record = cli_records_find(&self->batch->expected, self->input->name);
    if (!record)
        return hp_fail(&job->error, "%.200s has no line for it, by the name %.200s", manifest,
                       self->input->name);
    record->met = true;
    if (record->format == HP_FORMAT_NONE)
        return hp_fail(&job->error, "%.200s has no digest for it, since it failed then", manifest);
    if (hp_type_is_opaque(record->type) && !self->recipe.keep_type)
        return hp_fail(&job->error, "%.200s has a result of %s for it; add --keep-type", manifest,
                       hp_type_name(record->type));
    if (!plan_like(self, record) || !hp_job_drain(job, NULL, 1))
        return false;
    return strcmp(job->digest.text, record->digest.text) == 0 ||
           hp_fail(&job->error, "its digest differs: %s, but %.200s has %s", job->digest.text,
                   manifest, record->digest.text);
}
