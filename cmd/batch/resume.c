#include "cmd/batch/resume.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "cmd/args/options.h"
#include "io/remnant.h"

/* -1 unless it is a regular file. */
static int64_t size_of(const char *path)
{
    struct stat status;
    return path && stat(path, &status) == 0 && S_ISREG(status.st_mode) ? status.st_size : -1;
}

/* The size of an input's result as raw; 0 if that cannot be known, as for a pipe, or while a
 * side input is not loaded. */
static int64_t planned_bytes(const cli_batch *batch, const cli_input *input)
{
    if (input->path && (strcmp(input->path, "-") == 0 || size_of(input->path) < 0))
        return 0;
    for (int i = 0; i < batch->recipe->step_count; i++)
        if (batch->recipe->steps[i].side_input && !batch->recipe->steps[i].side_input->data)
            return 0;
    hp_job job;
    bool planned = hp_job_open(&job, batch->recipe, hp_source_named(input->path)) &&
                   hp_job_plan(&job, HP_FORMAT_RAW);
    int64_t bytes =
        planned ? hp_mul(hp_dims_count(&job.dims), hp_type_bytes(job.chain.tensor.type)) : 0;
    hp_job_close(&job);
    return bytes;
}

/* With no line to go by: whether the output of `count` inputs is there and not cut short. */
static bool looks_whole(const cli_batch *batch, const char *output, const cli_input *const *inputs,
                        int64_t count)
{
    bool raw = batch->destination.format == HP_FORMAT_RAW;
    int64_t spare = size_of(output);
    for (int64_t i = 0; raw && spare >= 0 && i < count; i++)
        spare -= planned_bytes(batch, inputs[i]);
    return spare >= 0 && !hp_is_remnant(output, raw);
}

/* Whether a PNG or .npy has the digest of its line, or a JPEG, which is lossy, the shape. */
static bool decodes_to(const cli_task *task, const cli_record *record)
{
    const hp_recipe *run = task->batch->recipe;
    hp_recipe recipe = {.max_pixels = INT64_MAX,
                        .indexed = run->indexed,
                        .unscaled = run->indexed,
                        .format = HP_FORMAT_NPY,
                        .digest = true,
                        .engine = {.kernels = run->engine.kernels, .threads = 1}};
    hp_job job;
    bool same = hp_job_open(&job, &recipe, hp_source_named(task->output)) &&
                job.reader.format == record->format;
    if (same && record->format == HP_FORMAT_JPEG) {
        json_t *shape = cli_json_dims(&job.reader.dims);
        same = json_equal(shape, json_object_get(task->recalled, "shape"));
        json_decref(shape);
    } else {
        same = same && hp_job_plan_as_stored(&job, &recipe) && hp_job_drain(&job, NULL, 1) &&
               strcmp(job.digest.text, record->digest.text) == 0;
    }
    hp_job_close(&job);
    return same;
}

static bool has_fingerprint(const cli_record *record, const hp_fingerprint *file)
{
    return strcmp(record->output.hash, file->hash) == 0;
}

static bool matches_line(cli_task *task, const cli_record *record)
{
    if (record->predates_hashes)
        return looks_whole(task->batch, task->output, &task->input, 1) &&
               (record->format == HP_FORMAT_RAW || decodes_to(task, record)) &&
               hp_fingerprint_of_path(task->output, &task->output_file);
    return size_of(task->output) == record->output.bytes &&
           hp_fingerprint_of_path(task->output, &task->output_file) &&
           has_fingerprint(record, &task->output_file);
}

/* The output is the input, and its line has the hash of each. */
static cli_outcome judge_replaced(cli_task *task, const cli_record *record)
{
    hp_fingerprint file;
    if (!task->recalled || !hp_fingerprint_of_path(task->output, &file))
        hp_error_set(&task->job.error, NULL, "cannot compare it with its line: %s",
                     strerror(errno));
    else if (has_fingerprint(record, &file))
        return CLI_SKIPPED;
    else if (strcmp(record->input_hash, file.hash) == 0)
        return CLI_DONE;
    else
        hp_error_set(&task->job.error, NULL,
                     "it is neither the original nor the result that replaced it; restore either, "
                     "or if it is a new file delete its lines from %.200s",
                     task->batch->manifest->path);
    return CLI_NOT_DONE;
}

/* Whether the earlier line tells of a result that took the place of this very input. */
static bool was_replaced(const cli_task *task)
{
    char *output = cli_json_get_path(task->recalled, "output");
    bool replaced = output && cli_batch_replaces(task->batch, task->input) == CLI_REPLACES_OWN &&
                    hp_output_replaces(output, task->output);
    free(output);
    return replaced;
}

cli_outcome cli_resume_judge(cli_task *task, hp_format input_format)
{
    const cli_batch *batch = task->batch;
    bool stack = cli_batch_has(batch, CLI_STACK);
    if (stack && !batch->stack_skipped)
        return CLI_DONE;
    if (!batch->manifest)
        return stack || looks_whole(batch, task->output, &task->input, 1) ? CLI_SKIPPED : CLI_DONE;
    const cli_record *record = cli_records_find(&batch->manifest->earlier, task->input->name);
    if (!record)
        return CLI_DONE;
    task->recalled = cli_manifest_recall(batch->manifest, record);
    if (stack) {
        task->output_file = batch->stack_file;
        if (!task->recalled)
            hp_error_set(&task->job.error, batch->manifest->path, "cannot read a line again");
        return task->recalled ? CLI_SKIPPED : CLI_NOT_DONE;
    }
    if (*record->input_hash && cli_batch_replaces(batch, task->input) == CLI_REPLACES_OWN)
        return judge_replaced(task, record);
    if (task->recalled && record->format != HP_FORMAT_NONE &&
        record->format == cli_output_format(&batch->destination, input_format) &&
        matches_line(task, record))
        return CLI_SKIPPED;
    task->output_file = (hp_fingerprint){0};
    if (!was_replaced(task))
        return CLI_DONE;
    /* Release 1.0 kept no hash of the input, so this may be the result with a later change. */
    task->keeps_line = true;
    hp_error_set(&task->job.error, NULL,
                 "it is not the result that replaced it; restore that, or if it is the original "
                 "delete its line from %.200s",
                 batch->manifest->path);
    return CLI_NOT_DONE;
}

static bool is_of_stack(const cli_batch *batch, const cli_record *record)
{
    return record && record->format == batch->destination.format &&
           (record->predates_hashes || has_fingerprint(record, &batch->stack_file));
}

/* The lines that tell of the stack must be those of the inputs, in their order. */
static bool stack_matches_lines(const cli_batch *batch)
{
    const cli_records *earlier = &batch->manifest->earlier;
    int64_t lines = 0;
    for (int64_t i = 0; i < earlier->count; i++)
        lines += is_of_stack(batch, &earlier->at[i]);
    const cli_record *last = NULL;
    for (int64_t i = 0; i < batch->count; i++) {
        const cli_record *record = cli_records_find(earlier, batch->chosen[i]->name);
        if (!is_of_stack(batch, record) ||
            (last &&
             (last->offset >= record->offset || last->predates_hashes != record->predates_hashes)))
            return false;
        last = record;
    }
    return lines == batch->count &&
           (!last || !last->predates_hashes ||
            looks_whole(batch, batch->destination.path, batch->chosen, batch->count));
}

bool cli_resume_can_skip_stack(cli_batch *batch)
{
    const char *path = batch->destination.path;
    if (!batch->manifest)
        return looks_whole(batch, path, batch->chosen, batch->count);
    if (size_of(path) >= 0 && hp_fingerprint_of_path(path, &batch->stack_file) &&
        stack_matches_lines(batch))
        return true;
    batch->stack_file = (hp_fingerprint){0};
    return false;
}
