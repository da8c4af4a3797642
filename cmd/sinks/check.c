/* The sink of --check, which holds each result's digest against a manifest's. */
#include <stdlib.h>
#include <string.h>

#include "cmd/batch/sink.h"
#include "cmd/inputs/parts.h"
#include "cmd/memory.h"
#include "cmd/term/messages.h"
#include "pipeline/split.h"

static const char *manifest_path(const cli_batch *batch)
{
    return batch->command->shared[CLI_CHECK].text;
}

static bool begin(cli_batch *batch)
{
    hp_error error;
    batch->state = cli_need(calloc(1, sizeof(cli_manifest_index)));
    if (cli_manifest_index_read(batch->state, hp_source_named(manifest_path(batch)),
                                CLI_FORGIVE_NONE, &error))
        return true;
    cli_say_error(manifest_path(batch), &error);
    cli_manifest_index_free(batch->state);
    return false;
}

/* Marks the line of `name` as met. Returns it if it has a digest, or its picture was too small. */
static const cli_manifest_entry *find_line(const cli_batch *batch, const char *name,
                                           hp_error *error)
{
    const char *manifest = cli_input_name(manifest_path(batch));
    cli_manifest_entry *entry = cli_manifest_index_find(batch->state, name);
    if (entry)
        entry->met = true;
    if (!entry)
        hp_error_set(error, NULL, "%.200s has no line for it, by the name %.200s", manifest, name);
    else if (entry->status == CLI_NOT_DONE)
        hp_error_set(error, NULL, "%.200s has no digest for it, since it failed then", manifest);
    else
        return entry;
    return NULL;
}

static bool plan_afresh(cli_unit *unit, const cli_manifest_entry *entry)
{
    if (unit->opened)
        hp_job_close(unit->job);
    unit->opened = unit->planned = false;
    return cli_unit_plan(unit, entry->format);
}

/* If the steps do not lead to the line's type by themselves, it came from --depth or --dtype. */
static bool plan_like(cli_unit *unit, const cli_manifest_entry *entry)
{
    hp_recipe *recipe = unit->recipe;
    hp_type type = entry->type;
    bool levels = hp_type_is_levels(type) && !recipe->keep_type;
    bool can_repeat = unit->container || cli_stamp_of(unit->input->path).known;
    /* A stated layout refuses an array of rank 0, 1 or over 5, so the default stays unstated. */
    bool usual = entry->layout == HP_LAYOUT_CHW && recipe->read.layout != HP_LAYOUT_HWC;
    recipe->serial = 0;
    recipe->format = entry->format;
    recipe->layout = usual ? HP_LAYOUT_UNSTATED : entry->layout;
    recipe->depth = levels && !can_repeat ? 8 * hp_type_bytes(type) : 0;
    /* The stored type and the palette are kept only if they were then. */
    if (!recipe->keep_type && (levels || type == HP_F32 || type == HP_F16))
        recipe->read.kept_types = 0;
    recipe->read.keep_palette &= !entry->in_colour;
    bool planned = plan_afresh(unit, entry);
    if ((planned && unit->stored == type) || !can_repeat || unit->outcome == CLI_TOO_SMALL)
        return planned;
    if (levels) {
        recipe->depth = 8 * hp_type_bytes(type);
        return plan_afresh(unit, entry);
    }
    if (!planned || unit->stored == HP_BF16 || recipe->dtype_given || recipe->keep_type)
        return planned;
    if (type == HP_BF16)
        return hp_fail(&unit->error, "its result was bf16; end the chain with convert-bf16, or add "
                                     "--keep-type");
    if (hp_type_is_opaque(type))
        return hp_fail(&unit->error, "%.200s has a result of %s for it; add --keep-type",
                       cli_input_name(manifest_path(unit->batch)), hp_type_name(type));
    recipe->dtype_given = true;
    recipe->dtype = type;
    if (type == HP_F16)
        recipe->read.narrowing = HP_LOADED_AS_HALF;
    return plan_afresh(unit, entry);
}

static bool compare(const cli_unit *unit, const char *name, hp_job *job)
{
    const cli_manifest_entry *entry = find_line(unit->batch, name, &job->error);
    return entry && hp_job_drain(job, NULL, 1) &&
           (strcmp(job->digest.text, entry->digest.text) == 0 ||
            hp_fail(&job->error, "its digest differs: %s, but %.200s has %s", job->digest.text,
                    cli_input_name(manifest_path(unit->batch)), entry->digest.text));
}

static bool compare_item(void *context, int64_t index, hp_job *job)
{
    const cli_unit *unit = context;
    hp_arena arena = {0};
    bool ok =
        compare(unit, cli_item_input(unit->input, index, unit->input_format, &arena)->name, job);
    hp_arena_free(&arena);
    return ok || cli_item_fail(&job->error, index);
}

static bool work(cli_unit *unit)
{
    const cli_batch *batch = unit->batch;
    const char *name = unit->input->name;
    bool split = cli_batch_has(batch, CLI_SPLIT);
    /* A pipe's format is not known before it is opened, so its first item is found by its place. */
    cli_manifest_entries items = {0};
    if (split && !cli_manifest_index_find(batch->state, name)) {
        items = cli_manifest_index_find_all(batch->state, name);
        name =
            items.count
                ? items.at->name
                : cli_item_input(unit->input, 0, cli_input_format(unit->input), &unit->arena)->name;
    }
    const cli_manifest_entry *entry = find_line(batch, name, &unit->error);
    if (entry && entry->status == CLI_TOO_SMALL)
        unit->outcome = CLI_TOO_SMALL;
    if (!entry || entry->status == CLI_TOO_SMALL)
        return false;
    bool ok = plan_like(unit, entry) && (split ? hp_split_run(unit->job, compare_item, unit)
                                               : compare(unit, name, unit->job));
    if (unit->outcome == CLI_TOO_SMALL) {
        unit->outcome = CLI_NOT_DONE;
        hp_error_set(&unit->error, NULL, "it is too small, but %.200s has a result for it",
                     cli_input_name(manifest_path(batch)));
    }
    /* One message is enough, so the items that were not reached are not called missing. */
    for (int64_t i = 0; !ok && i < items.count; i++)
        items.at[i].met = true;
    return ok;
}

static bool finish(cli_batch *batch)
{
    cli_manifest_index *expected = batch->state;
    /* In a tar output, a picture is in the shard of its sample. */
    for (int64_t i = 0; i < batch->inputs->count; i++) {
        const cli_input *input = &batch->inputs->at[i];
        cli_manifest_entry *entry = cli_manifest_index_find(expected, input->name);
        if (entry && input->shard_name && !input->set_aside)
            entry->met = true;
    }
    for (int64_t i = 0; i < expected->count; i++) {
        const cli_manifest_entry *entry = &expected->at[i];
        if (entry->met || !cli_shard_has(batch->shard, entry->whole))
            continue;
        cli_say("%s: it is missing: %s has a line for it, but no input has that name", entry->name,
                cli_input_name(manifest_path(batch)));
        batch->progress.counts[CLI_NOT_DONE]++;
    }
    cli_manifest_index_free(expected);
    return true;
}

const cli_sink cli_check_sink = {begin, NULL, work, NULL, finish, "matched"};
