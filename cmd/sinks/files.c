/* The sink that gives each picture a file of its own, or under --split each item, and each tar
 * archive an archive. */
#include <errno.h>
#include <unistd.h>

#include "cmd/batch/resume.h"
#include "cmd/batch/sink.h"
#include "cmd/inputs/parts.h"
#include "cmd/memory.h"
#include "cmd/sinks/archive.h"
#include "cmd/term/messages.h"
#include "core/path.h"
#include "pipeline/pages.h"
#include "pipeline/split.h"

/* Makes the output folder now, so that a failure gets one message and a manifest can go in it. */
static bool begin(cli_batch *batch)
{
    hp_error error;
    if (batch->destination.kind != CLI_TO_DIRECTORY || cli_batch_has(batch, CLI_DRY_RUN) ||
        !(batch->inputs->several || batch->manifest) ||
        cli_make_directories(batch->destination.path, &error))
        return true;
    cli_say_error(NULL, &error);
    return false;
}

/* The input's `format` decides the outputs' extension. Its outputs are all skipped, or all made. */
static bool claim_files(cli_unit *unit, int64_t count, const hp_codec *format)
{
    cli_batch *batch = unit->batch;
    const cli_input **inputs = unit->kept = cli_new(&unit->arena, count, const cli_input *);
    cli_record *lines = batch->manifest ? cli_unit_new_records(unit, count) : NULL;
    unit->outputs = cli_new(&unit->arena, count, cli_output);
    bool good = true;
    for (int64_t i = 0; i < count; i++) {
        cli_output *output = &unit->outputs[i];
        inputs[i] = cli_batch_has(batch, CLI_SPLIT)
                        ? cli_item_input(unit->input, i, format, &unit->arena)
                        : unit->input;
        const char *path = cli_output_path(&batch->destination, inputs[i], format, &unit->arena);
        if (!cli_output_claim(output, batch, inputs[i], path, &unit->error))
            return false;
        unit->output = path;
        cli_outcome verdict = cli_resume_judge(unit, inputs[i], output,
                                               cli_output_format(&batch->destination, format),
                                               lines ? &lines[i] : NULL);
        if (verdict == CLI_NOT_DONE)
            return false;
        good &= verdict == CLI_SKIPPED;
    }
    unit->output_count = count;
    unit->outcome = good ? CLI_SKIPPED : CLI_DONE;
    /* A run that was replacing these may have been killed. */
    for (int64_t i = 0; good && !cli_batch_has(batch, CLI_DRY_RUN) && i < count; i++)
        cli_temporary_clear(unit->outputs[i].path);
    return true;
}

static bool claim(cli_unit *unit)
{
    const cli_batch *batch = unit->batch;
    if (unit->kind == CLI_UNIT_CONTAINER)
        return !unit->input->tar || cli_archive_claim_own(unit);
    if (unit->joint)
        return true;
    if (cli_batch_has(batch, CLI_SPLIT))
        return cli_unit_plan(unit, NULL) &&
               claim_files(unit, unit->job->chain.tensor.shape.n, unit->job->reader.format);
    /* These options may need no job. A replaced input may be small only since it is the result. */
    if ((cli_batch_has(batch, CLI_SKIP_EXISTING) || cli_batch_has(batch, CLI_DRY_RUN)) &&
        (unit->replaced || !cli_unit_may_be_too_small(unit)))
        return claim_files(unit, 1, cli_input_format(unit->input));
    return cli_unit_open(unit) && claim_files(unit, 1, unit->job->reader.format);
}

/* Runs `job`, which is the unit's or that of its item, into output `index`. */
static bool write_file(void *context, int64_t index, hp_job *job)
{
    cli_unit *unit = context;
    cli_output *output = &unit->outputs[index];
    cli_record *line = unit->records ? &unit->records[index] : NULL;
    const cli_input **inputs = unit->kept;
    bool ok = cli_output_open(output, unit->batch, &job->error) &&
              cli_unit_write(unit, job, &output->file.output);
    if (ok && line)
        *line = cli_unit_record(unit, inputs[index], output->path, job);
    ok = ok && cli_output_commit(output, unit->batch, line, &job->error);
    cli_file_close(&output->file);
    return ok || (job != unit->job && cli_item_fail(&job->error, index));
}

/* The input is still read, so that a broken one fails, and for the digest. */
static bool leave_untouched(cli_unit *unit)
{
    cli_record *line = unit->records;
    if (!hp_job_drain(unit->job, NULL, 1))
        return false;
    if (!line)
        return true;
    *line = cli_unit_record(unit, unit->input, unit->output, unit->job);
    if (!cli_fingerprint_of_path(unit->output, &line->output))
        return hp_fail(&unit->error, "cannot read it: %s", strerror(errno));
    line->input_hash = line->output.hash;
    line->input = (cli_stamp){0};
    return true;
}

static bool work(cli_unit *unit)
{
    if (unit->joint)
        return cli_unit_encode(unit);
    if (!cli_unit_plan(unit, NULL))
        return false;
    if (unit->replaced && hp_pages_change_nothing(unit->job))
        return leave_untouched(unit);
    if (!cli_batch_has(unit->batch, CLI_SPLIT))
        return write_file(unit, 0, unit->job);
    bool ok = hp_split_run(unit->job, write_file, unit);
    for (int64_t i = 0; !ok && i < unit->output_count; i++)
        if (unit->outputs[i].placed)
            unlink(unit->outputs[i].path);
    return ok;
}

static void remove_unless_in_use(const cli_batch *batch, const char *path)
{
    const cli_input *reader = cli_registry_reader(batch, path);
    if ((!reader || reader->set_aside) && cli_registry_is_unclaimed(batch, path))
        unlink(path);
    cli_temporary_clear(path);
}

/* Under other options, or before it changed, an input may have had more tiles or frames. */
static void remove_stale_files(cli_unit *unit, bool numbered)
{
    enum { MOST_IN_FLIGHT = 8 }; /* files that a killed run may have begun, past its last line */
    cli_batch *batch = unit->batch;
    const cli_manifest *manifest = batch->manifest;
    cli_manifest_entries own = {0};
    if (manifest && !unit->container)
        own = cli_manifest_index_find_all(&manifest->earlier, unit->input->name);
    const char *own_path = cli_output_path(&batch->destination, unit->input, NULL, &unit->arena);
    size_t directory = hp_path_name(own_path) - own_path;
    for (int64_t i = 0; i < own.count; i++) {
        hp_arena arena = {0};
        cli_record line;
        const char *path =
            cli_manifest_recall(manifest, &own.at[i], &line, &arena) ? line.text[CLI_OUTPUT] : NULL;
        if (path && !own.at[i].replaced && hp_path_name(path) == path + directory &&
            strncmp(path, own_path, directory) == 0 &&
            (line.frame >= 0 || line.item >= 0) == numbered)
            remove_unless_in_use(batch, path);
        hp_arena_free(&arena);
    }
    bool frames = unit->kind == CLI_UNIT_CONTAINER;
    if (!frames && !cli_batch_has(batch, CLI_SPLIT))
        return;
    const hp_codec *format = cli_input_format(unit->input);
    int64_t first = frames ? unit->number : unit->output_count;
    for (int64_t i = first; i < hp_max(first, own.count) + MOST_IN_FLIGHT; i++) {
        const cli_input *part = cli_item_input(unit->input, i, format, &unit->arena);
        cli_temporary_clear(cli_output_path(&batch->destination, part, format, &unit->arena));
    }
}

static void end_in_order(cli_unit *unit)
{
    const cli_batch *batch = unit->batch;
    bool numbered = cli_batch_numbers_results(batch);
    if (unit->joint)
        cli_archive_end_own(unit);
    else if (cli_batch_has(batch, CLI_SKIP_EXISTING) &&
             batch->destination.kind == CLI_TO_DIRECTORY &&
             (numbered ? unit->outcome != CLI_NOT_DONE : unit->outcome == CLI_TOO_SMALL))
        remove_stale_files(unit, numbered);
}

/* Fails each input that was set aside as an output, but has turned out to be none. */
static bool finish(cli_batch *batch)
{
    bool all_claimed = !batch->progress.counts[CLI_NOT_DONE];
    for (int64_t i = 0; all_claimed && i < batch->inputs->count; i++) {
        const cli_input *input = &batch->inputs->at[i];
        if (!input->set_aside || !input->shard_name ||
            !cli_shard_has(batch->shard, input->shard_name) ||
            !cli_registry_is_unclaimed(batch, input->path))
            continue;
        cli_say("%s: it is not worked on, since it is named like an output of %s; remove or rename "
                "it, or write elsewhere",
                input->path, input->shard_name);
        batch->progress.counts[CLI_NOT_DONE]++;
    }
    return true;
}

const cli_sink cli_files_sink = {begin, claim, work, end_in_order, finish};
