#include "cmd/batch/batch.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "cmd/args/options.h"
#include "cmd/batch/kept_lines.h"
#include "cmd/batch/replaced.h"
#include "cmd/batch/resume.h"
#include "cmd/batch/stack.h"
#include "cmd/batch/stats.h"
#include "cmd/batch/units.h"
#include "cmd/files/directory.h"
#include "cmd/inputs/archives.h"
#include "cmd/memory.h"
#include "cmd/term/messages.h"

static void choose_inputs(cli_batch *batch)
{
    const cli_inputs *inputs = batch->inputs;
    batch->chosen = cli_reallocate(NULL, inputs->count, sizeof(cli_input *));
    for (int64_t i = 0; i < inputs->count; i++)
        if (cli_shard_has(batch->shard, inputs->at[i].name))
            batch->chosen[batch->count++] = &inputs->at[i];
    for (int64_t i = 0; i < batch->count; i++)
        batch->has_parts |= cli_batch_is_container(batch, batch->chosen[i]);
}

static bool prepare(cli_batch *batch)
{
    hp_error error;
    const char *check = batch->shared[CLI_CHECK].text;
    if (check && !cli_manifest_index_read(&batch->expected, hp_source_named(check),
                                          CLI_FORGIVE_NONE, &error)) {
        cli_say_error(check, &error);
        return false;
    }
    bool resuming = cli_batch_has(batch, CLI_SKIP_EXISTING),
         dry = cli_batch_has(batch, CLI_DRY_RUN);
    if (batch->manifest &&
        !cli_manifest_prepare(batch->manifest, cli_target_named(batch->shared[CLI_MANIFEST].text),
                              resuming, dry))
        return false;
    cli_batch_find_replaced(batch);
    batch->stack_skipped =
        resuming && cli_batch_has(batch, CLI_STACK) && cli_resume_can_skip_stack(batch);
    if (check || dry)
        return true;
    /* One message for a folder that cannot be made, and a place for a manifest inside it. */
    if (batch->destination.kind == CLI_TO_DIRECTORY &&
        (batch->inputs->several || batch->manifest) &&
        !cli_make_directories(batch->destination.target.path, &error)) {
        cli_say_error(NULL, &error);
        return false;
    }
    if (!batch->manifest)
        return true;
    cli_kept_lines_choose(batch);
    return cli_manifest_start(batch->manifest, batch->replaces != NULL);
}

/* Names the lines that no input has met, and returns their number. */
static int64_t count_missing(const cli_batch *batch)
{
    const cli_manifest_index *expected = &batch->expected;
    int64_t missing = 0;
    for (int64_t i = 0; i < expected->count; i++) {
        const cli_manifest_entry *entry = &expected->at[i];
        if (entry->met || !cli_shard_has(batch->shard, entry->whole))
            continue;
        cli_say("%s: it is missing: %s has a line for it, but no input has that name", entry->name,
                cli_input_name(batch->shared[CLI_CHECK].text));
        missing++;
    }
    return missing;
}

static void say_counts(const cli_batch *batch, int64_t failed, double seconds)
{
    bool wanted = cli_batch_has(batch, CLI_VERBOSE) ||
                  (isatty(STDERR_FILENO) && !cli_batch_has(batch, CLI_QUIET));
    if (!(batch->inputs->several || batch->has_parts) || !(wanted || failed))
        return;
    int64_t done = batch->progress.counts[CLI_DONE], skipped = batch->progress.counts[CLI_SKIPPED];
    if (cli_batch_has(batch, CLI_CHECK))
        cli_say("%" PRId64 " matched, %" PRId64 " failed in %.1f s", done, failed, seconds);
    else if (cli_batch_has(batch, CLI_DRY_RUN))
        cli_say("%" PRId64 " to do, %" PRId64 " skipped, %" PRId64 " failed", done, skipped,
                failed);
    else
        cli_say("%" PRId64 " done, %" PRId64 " skipped, %" PRId64 " failed in %.1f s", done,
                skipped, failed, seconds);
}

static bool run_all(cli_batch *batch)
{
    bool silent = cli_batch_has(batch, CLI_QUIET) || cli_batch_has(batch, CLI_DRY_RUN) ||
                  batch->bench_runs || (batch->manifest && isatty(batch->manifest->fd));
    const char *parts = cli_batch_has(batch, CLI_FRAMES) ? "frames" : "images";
    cli_progress_start(&batch->progress, batch->count, batch->has_parts ? parts : NULL, !silent);
    cli_batch_run_units(batch);
    double seconds = cli_progress_finish(&batch->progress);

    int64_t failed =
        batch->progress.counts[CLI_NOT_DONE] + batch->inputs->failures + count_missing(batch);
    bool stacked = !cli_batch_is_stacking(batch) || cli_batch_finish_stack(batch, failed);
    bool recording = batch->manifest && !cli_batch_has(batch, CLI_DRY_RUN);
    bool recorded = !recording || cli_manifest_finish(batch->manifest);
    if (recording && cli_batch_is_stacking(batch))
        recorded = cli_batch_record_stack(batch, stacked);
    if (cli_batch_has(batch, CLI_STATS))
        cli_batch_print_stats(batch);
    say_counts(batch, failed, seconds);
    return !failed && stacked && recorded;
}

int cli_batch_run(cli_batch *batch)
{
    cli_manifest manifest = CLI_NO_MANIFEST;
    batch->manifest = cli_batch_has(batch, CLI_MANIFEST) ? &manifest : NULL;
    if (batch->manifest || cli_batch_has(batch, CLI_CHECK))
        cli_json_insist_on_memory();
    batch->stack.squeeze = cli_batch_has(batch, HP_OPTION_SQUEEZE);
    if (!cli_batch_has(batch, CLI_DRY_RUN) && !cli_batch_has(batch, CLI_FRAMES))
        cli_inputs_look_into_pipe(batch->inputs);
    cli_batch_check_archives(batch);
    choose_inputs(batch);
    bool ok = prepare(batch) && run_all(batch);
    batch->manifest = NULL;
    cli_manifest_close(&manifest);
    cli_manifest_index_free(&batch->expected);
    cli_batch_close_stack(batch);
    free(batch->moments.at);
    free(batch->replaces);
    free(batch->chosen);
    return ok ? CLI_OK : CLI_FAILED;
}
