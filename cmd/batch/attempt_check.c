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
    /* Any stated layout refuses an array of rank 0, 1 or over 5, so the default is left unstated.
     */
    bool usual = entry->layout == HP_LAYOUT_CHW && recipe->read.layout != HP_LAYOUT_HWC;
    recipe->layout = usual ? HP_LAYOUT_UNSTATED : entry->layout;
    if (!cli_attempt_open(self) || !cli_attempt_plan(self, entry->format))
        return false;
    /* If the steps do not lead to that type by themselves, it came from --dtype. */
    hp_type type = self->stored;
    if (type == entry->type || type == HP_BF16 || recipe->dtype_given || recipe->keep_type ||
        self->input->standard_input || !self->job.reader.input.regular)
        return true;
    if (entry->type == HP_BF16)
        return hp_fail(&self->job.error, "its result was bf16; end the chain with convert-bf16, or "
                                         "add --keep-type");
    recipe->dtype_given = true;
    recipe->dtype = entry->type;
    hp_job_close(&self->job);
    return cli_attempt_open(self) && cli_attempt_plan(self, entry->format);
}

static const char *manifest_name(const cli_attempt *self)
{
    return cli_input_name(self->batch->shared[CLI_CHECK].text);
}

/* NULL unless the line that is called `name` has a digest. */
static const cli_manifest_entry *meet_entry(cli_attempt *self, const char *name)
{
    hp_error *error = &self->job.error;
    cli_manifest_entry *entry = cli_manifest_index_find(&self->batch->expected, name);
    if (entry)
        entry->met = true;
    if (!entry)
        hp_error_set(error, NULL, "%.200s has no line for it, by the name %.200s",
                     manifest_name(self), name);
    else if (!entry->format)
        hp_error_set(error, NULL, "%.200s has no digest for it, since it failed then",
                     manifest_name(self));
    else if (hp_type_is_opaque(entry->type) && !self->recipe.keep_type)
        hp_error_set(error, NULL, "%.200s has a result of %s for it; add --keep-type",
                     manifest_name(self), hp_type_name(entry->type));
    else
        return entry;
    return NULL;
}

bool cli_attempt_plan_like_line(cli_attempt *self, const char *name)
{
    const cli_manifest_entry *entry = meet_entry(self, name);
    return entry && plan_like(self, entry);
}

bool cli_attempt_compare(cli_attempt *self, const hp_job *job)
{
    const cli_manifest_entry *entry = meet_entry(self, self->input->name);
    return entry && (strcmp(job->digest.text, entry->digest.text) == 0 ||
                     hp_fail(&self->job.error, "its digest differs: %s, but %.200s has %s",
                             job->digest.text, manifest_name(self), entry->digest.text));
}

bool cli_attempt_check(cli_attempt *self)
{
    return cli_attempt_plan_like_line(self, self->input->name) &&
           hp_job_drain(&self->job, NULL, 1) && cli_attempt_compare(self, &self->job);
}
