#include "cmd/batch/resume.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "cmd/args/options.h"
#include "cmd/batch/kept_lines.h"
#include "cmd/files/same_file.h"
#include "cmd/manifest/line.h"
#include "codecs/remnant.h"
#include "codecs/tar/tar.h"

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
    if (input->part
            ? input->part->item != CLI_UNNUMBERED
            : input->tar || (input->path && (input->standard_input || size_of(input->path) < 0)))
        return 0;
    for (int i = 0; i < batch->recipe->step_count; i++)
        if (batch->recipe->steps[i].side_input && !batch->recipe->steps[i].side_input->data)
            return 0;
    hp_job job;
    bool planned = hp_job_open(&job, batch->recipe, cli_input_source(input)) &&
                   hp_job_plan(&job, &hp_raw_codec);
    int64_t bytes =
        planned ? hp_mul(hp_dims_count(&job.dims), hp_type_bytes(job.chain.tensor.type)) : 0;
    hp_job_close(&job);
    return bytes;
}

/* With no line to go by: whether the output of `count` inputs is there and not cut short. */
static bool looks_whole(const cli_batch *batch, const char *output, const cli_input *const *inputs,
                        int64_t count)
{
    bool raw = batch->destination.format && batch->destination.format->bare;
    int64_t spare = size_of(output);
    for (int64_t i = 0; raw && spare >= 0 && i < count; i++)
        spare -= planned_bytes(batch, inputs[i]);
    return spare >= 0 && !hp_is_remnant(output, raw);
}

/* Whether a PNG or .npy has the digest of its line, or a JPEG, which is lossy, the shape. */
static bool decodes_to(const cli_attempt *attempt, const cli_manifest_entry *entry)
{
    const hp_recipe *run = attempt->batch->recipe;
    hp_recipe recipe = {.read.max_pixels = INT64_MAX,
                        .read.indexed = run->read.indexed,
                        .unscaled = run->read.indexed,
                        .format = &hp_npy_codec,
                        .digest = true,
                        .engine = {.kernels = run->engine.kernels, .threads = 1}};
    hp_job job;
    bool same = hp_job_open(&job, &recipe, (hp_source){.path = attempt->output.path}) &&
                job.reader.format == entry->format;
    if (same && entry->format->lossy) {
        json_t *shape = cli_json_dims(&job.reader.dims);
        same = json_equal(shape, json_object_get(attempt->recalled, "shape"));
        json_decref(shape);
    } else {
        same = same && hp_job_plan_as_stored(&job, &recipe) && hp_job_drain(&job, NULL, 1) &&
               strcmp(job.digest.text, entry->digest.text) == 0;
    }
    hp_job_close(&job);
    return same;
}

static bool has_fingerprint(const cli_manifest_entry *entry, const cli_fingerprint *file)
{
    return strcmp(entry->output.hash, file->hash) == 0;
}

static bool matches_line(cli_attempt *attempt, const cli_manifest_entry *entry)
{
    if (entry->predates_hashes)
        return looks_whole(attempt->batch, attempt->output.path, &attempt->input, 1) &&
               (entry->format->bare || decodes_to(attempt, entry)) &&
               cli_fingerprint_of_path(attempt->output.path, &attempt->output_fingerprint);
    return size_of(attempt->output.path) == entry->output.bytes &&
           cli_fingerprint_of_path(attempt->output.path, &attempt->output_fingerprint) &&
           has_fingerprint(entry, &attempt->output_fingerprint);
}

/* The output is the input, and its line has the hash of each. */
static cli_outcome judge_replaced(cli_attempt *attempt, const cli_manifest_entry *entry)
{
    cli_fingerprint file;
    if (!attempt->recalled || !cli_fingerprint_of_path(attempt->output.path, &file))
        hp_error_set(&attempt->job.error, NULL, "cannot compare it with its line: %s",
                     strerror(errno));
    else if (has_fingerprint(entry, &file))
        return CLI_SKIPPED;
    else if (strcmp(entry->input_hash, file.hash) == 0)
        return CLI_DONE;
    else
        hp_error_set(&attempt->job.error, NULL,
                     "it is neither the original nor the result that replaced it; restore either, "
                     "or if it is a new file delete its lines from %.200s",
                     attempt->batch->manifest->target.path);
    return CLI_NOT_DONE;
}

/* Whether the earlier line tells of a result that took the place of this very input. */
static bool was_replaced(const cli_attempt *attempt)
{
    char *output = cli_json_get_path(attempt->recalled, "output");
    bool replaced =
        output && cli_batch_replaces(attempt->batch, attempt->input) == CLI_REPLACES_OWN &&
        cli_target_replaces(cli_target_named(output), (hp_source){.path = attempt->output.path});
    free(output);
    return replaced;
}

/* Sets the attempt's error if so. */
static bool was_done_under_another_name(cli_attempt *attempt)
{
    const cli_batch *batch = attempt->batch;
    const cli_manifest_entry *stray =
        cli_batch_replaces(batch, attempt->input) == CLI_REPLACES_OWN
            ? cli_kept_lines_find_stray(batch->manifest, attempt->output.path)
            : NULL;
    if (stray)
        hp_error_set(
            &attempt->job.error, NULL,
            "it is already the result that replaced '%.200s'; name the inputs as in that run",
            stray->name);
    return stray != NULL;
}

/* Each of an archive's images must have a line, which has the archive's hash. */
static bool archive_is_good(const cli_attempt *attempt)
{
    const cli_batch *batch = attempt->batch;
    const char *path = attempt->output.path;
    if (!batch->manifest)
        return size_of(path) >= 0 && hp_tar_looks_whole(path);
    cli_manifest_entries lines =
        cli_manifest_index_find_all(&batch->manifest->earlier, attempt->input->name);
    cli_fingerprint file;
    if (lines.count == 0 || size_of(path) != lines.at[0]->output.bytes ||
        !cli_fingerprint_of_path(path, &file))
        return false;
    for (int64_t i = 0; i < lines.count; i++) {
        const cli_manifest_entry *entry = lines.at[i];
        if (!entry->format || entry->images != lines.count || !has_fingerprint(entry, &file) ||
            (batch->destination.format && entry->format != batch->destination.format))
            return false;
    }
    return true;
}

/* Gives the result the earlier lines of all of a container's parts. */
static cli_outcome skip_container(cli_attempt *attempt)
{
    const cli_manifest *manifest = attempt->batch->manifest;
    if (!manifest || cli_batch_has(attempt->batch, CLI_DRY_RUN))
        return CLI_SKIPPED;
    cli_manifest_entries lines =
        cli_manifest_index_find_all(&manifest->earlier, attempt->input->name);
    for (int64_t i = 0; i < lines.count; i++) {
        json_t *line = cli_manifest_recall(manifest, lines.at[i]);
        if (!line) {
            cli_result_drop_lines(attempt->result);
            hp_error_set(&attempt->job.error, manifest->target.path, "cannot read a line again");
            return CLI_NOT_DONE;
        }
        cli_manifest_line_mark_skipped(line, attempt->input->path, attempt->output.path);
        cli_result_add_line(attempt->result, cli_json_line(line));
    }
    return CLI_SKIPPED;
}

char *cli_resume_line_of_skip(const cli_attempt *attempt)
{
    json_t *line = cli_manifest_line_of_skip(attempt->input, attempt->output.path,
                                             json_incref(attempt->recalled));
    cli_manifest_line_set_fingerprints(line, &attempt->output_fingerprint,
                                       &attempt->input_fingerprint);
    return cli_json_line(line);
}

cli_outcome cli_resume_judge(cli_attempt *attempt, const hp_codec *input_format)
{
    const cli_batch *batch = attempt->batch;
    bool stack = cli_batch_has(batch, CLI_STACK);
    if (stack && !batch->stack_skipped)
        return CLI_DONE;
    if (cli_batch_is_container(batch, attempt->input))
        return stack || (attempt->input->tar && archive_is_good(attempt)) ? skip_container(attempt)
                                                                          : CLI_DONE;
    if (!batch->manifest)
        return stack || looks_whole(batch, attempt->output.path, &attempt->input, 1) ? CLI_SKIPPED
                                                                                     : CLI_DONE;
    const cli_manifest_entry *entry =
        cli_manifest_index_find(&batch->manifest->earlier, attempt->input->name);
    if (!stack && !(entry && *entry->input_hash) && was_done_under_another_name(attempt))
        return CLI_NOT_DONE;
    if (!entry)
        return CLI_DONE;
    attempt->recalled = cli_manifest_recall(batch->manifest, entry);
    if (stack) {
        attempt->output_fingerprint = batch->stack_fingerprint;
        if (!attempt->recalled)
            hp_error_set(&attempt->job.error, batch->manifest->target.path,
                         "cannot read a line again");
        return attempt->recalled ? CLI_SKIPPED : CLI_NOT_DONE;
    }
    if (*entry->input_hash && cli_batch_replaces(batch, attempt->input) == CLI_REPLACES_OWN)
        return judge_replaced(attempt, entry);
    if (attempt->recalled && entry->format &&
        entry->format == cli_output_format(&batch->destination, input_format) &&
        matches_line(attempt, entry))
        return CLI_SKIPPED;
    attempt->output_fingerprint = (cli_fingerprint){0};
    if (!was_replaced(attempt))
        return CLI_DONE;
    /* Release 1.0 kept no hash of the input, so this may be the result with a later change. */
    attempt->keeps_line = true;
    hp_error_set(&attempt->job.error, NULL,
                 "it is not the result that replaced it; restore that, or if it is the original "
                 "delete its line from %.200s",
                 batch->manifest->target.path);
    return CLI_NOT_DONE;
}

static bool is_of_stack(const cli_batch *batch, const cli_manifest_entry *entry)
{
    return entry && entry->format == batch->destination.format &&
           (entry->predates_hashes || has_fingerprint(entry, &batch->stack_fingerprint));
}

/* The lines that tell of the stack must be those of the inputs, in their order. */
static bool stack_matches_lines(const cli_batch *batch)
{
    const cli_manifest_index *earlier = &batch->manifest->earlier;
    int64_t lines = 0;
    for (int64_t i = 0; i < earlier->count; i++)
        lines += is_of_stack(batch, &earlier->at[i]);
    const cli_manifest_entry *last = NULL;
    for (int64_t i = 0; i < batch->count; i++) {
        cli_manifest_entries own = cli_manifest_index_find_all(earlier, batch->chosen[i]->name);
        if (own.count == 0)
            return false;
        for (int64_t e = 0; e < own.count; e++, lines--) {
            const cli_manifest_entry *entry = own.at[e];
            bool of_part = entry->whole != entry->name;
            if (!is_of_stack(batch, entry) ||
                of_part != cli_batch_is_container(batch, batch->chosen[i]) ||
                (last && (last->offset >= entry->offset ||
                          last->predates_hashes != entry->predates_hashes)))
                return false;
            last = entry;
        }
    }
    return lines == 0 &&
           (!last || !last->predates_hashes ||
            looks_whole(batch, batch->destination.target.path, batch->chosen, batch->count));
}

bool cli_resume_can_skip_stack(cli_batch *batch)
{
    const char *path = batch->destination.target.path;
    if (!batch->manifest)
        return looks_whole(batch, path, batch->chosen, batch->count);
    if (size_of(path) >= 0 && cli_fingerprint_of_path(path, &batch->stack_fingerprint) &&
        stack_matches_lines(batch))
        return true;
    batch->stack_fingerprint = (cli_fingerprint){0};
    return false;
}
