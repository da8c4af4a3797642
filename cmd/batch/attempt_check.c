#include "cmd/batch/attempt_check.h"

#include <string.h>

#include "cmd/args/options.h"
#include "cmd/term/messages.h"

static bool plan_like(cli_attempt *self, const cli_manifest_entry *entry)
{
    hp_recipe *recipe = &self->recipe;
    bool integers = hp_type_is_levels(entry->type) && !recipe->keep_type;
    recipe->format = entry->format;
    recipe->depth = integers ? 8 * hp_type_bytes(entry->type) : 0;
    /* Stating a layout that it has anyway would refuse an array that is no image. */
    bool usual = entry->layout == HP_LAYOUT_CHW && recipe->input_layout != HP_LAYOUT_HWC;
    recipe->layout = usual ? HP_LAYOUT_UNSTATED : entry->layout;
    if (!cli_attempt_open(self) || !hp_job_plan(&self->job, entry->format))
        return false;
    /* If the steps do not lead to that type by themselves, it came from --dtype. */
    hp_type type = self->job.chain.tensor.type;
    if (type == entry->type || type == HP_BF16 || recipe->dtype_given || recipe->keep_type ||
        self->input->standard_input || !self->job.reader.input.regular)
        return true;
    if (entry->type == HP_BF16)
        return hp_fail(&self->job.error, "its result was bf16; end the chain with convert-bf16, or "
                                         "add --keep-type");
    recipe->dtype_given = true;
    recipe->dtype = entry->type;
    hp_job_close(&self->job);
    return cli_attempt_open(self) && hp_job_plan(&self->job, entry->format);
}

bool cli_attempt_check(cli_attempt *self)
{
    hp_job *job = &self->job;
    const char *manifest = cli_input_name(self->batch->shared[CLI_CHECK].text);
    cli_manifest_entry *entry = cli_manifest_index_find(&self->batch->expected, self->input->name);
    if (!entry)
        return hp_fail(&job->error, "%.200s has no line for it, by the name %.200s", manifest,
                       self->input->name);
    entry->met = true;
    if (!entry->format)
        return hp_fail(&job->error, "%.200s has no digest for it, since it failed then", manifest);
    if (hp_type_is_opaque(entry->type) && !self->recipe.keep_type)
        return hp_fail(&job->error, "%.200s has a result of %s for it; add --keep-type", manifest,
                       hp_type_name(entry->type));
    if (!plan_like(self, entry) || !hp_job_drain(job, NULL, 1))
        return false;
    return strcmp(job->digest.text, entry->digest.text) == 0 ||
           hp_fail(&job->error, "its digest differs: %s, but %.200s has %s", job->digest.text,
                   manifest, entry->digest.text);
}
