#include "cmd/batch.h"

#include <inttypes.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cmd/common.h"
#include "cmd/messages.h"
#include "cmd/store.h"
#include "cmd/task.h"

/* What a task leaves to come out in input order. */
typedef struct {
    char *line;
    bool fresh;
} ending;

static bool is_stacking(const cli_batch *batch)
{
    return cli_batch_has(batch, CLI_STACK) && !cli_batch_has(batch, CLI_CHECK) &&
           !cli_batch_has(batch, CLI_DRY_RUN) && !batch->stack_skipped;
}

static void *run_task(void *context, hp_hand *hand)
{
    ending end;
    end.fresh = cli_task_run(context, hand, &end.line) != CLI_SKIPPED;
    return end.line ? memcpy(cli_need(malloc(sizeof end)), &end, sizeof end) : NULL;
}

static void end_task(void *context, void *result)
{
    cli_batch *batch = context;
    ending *end = result;
    if (!end)
        return;
    if (!cli_batch_has(batch, CLI_DRY_RUN))
        cli_manifest_add(batch->manifest, end->line, end->fresh);
    else if (cli_batch_has(batch, CLI_NULL))
        fwrite(end->line, 1, strlen(end->line) + 1, stdout);
    else
        cli_print_line(end->line);
    free(end->line);
    free(end);
}

/* Left alone, the allocator hands each file's buffers back to the system, and the next file pays
 * to fault them in again. Those of a large file still go back. */
static void keep_buffers(void)
{
#ifdef M_MMAP_THRESHOLD
    mallopt(M_MMAP_THRESHOLD, 4 << 20);
    mallopt(M_TRIM_THRESHOLD, 16 << 20);
#endif
}

static void choose_inputs(cli_batch *batch)
{
    const cli_inputs *inputs = batch->inputs;
    batch->chosen = cli_reallocate(NULL, inputs->count, sizeof(cli_input *));
    for (int64_t i = 0; i < inputs->count; i++)
        if (cli_shard_has(batch->shard, inputs->at[i].name))
            batch->chosen[batch->count++] = &inputs->at[i];
}

/* A stack is skipped whole or not at all. */
static bool can_skip_stack(const cli_batch *batch)
{
    struct stat status;
    bool can = stat(batch->destination.path, &status) == 0 && S_ISREG(status.st_mode);
    if (!batch->manifest)
        return can;
    const cli_records *earlier = &batch->manifest->earlier;
    for (int64_t i = 0; can && i < batch->count; i++) {
        const cli_record *record = cli_records_find(earlier, batch->chosen[i]->name);
        can = record && record->format == batch->destination.format &&
              (i == 0 ||
               cli_records_find(earlier, batch->chosen[i - 1]->name)->offset < record->offset);
    }
    return can && earlier->count == batch->count;
}

static bool prepare(cli_batch *batch)
{
    hp_error error;
    const char *check = batch->common[CLI_CHECK].text;
    if (check && !cli_records_read(&batch->expected, check, false, &error)) {
        cli_say_error(check, &error);
        return false;
    }
    bool resuming = cli_batch_has(batch, CLI_SKIP_EXISTING);
    if (batch->manifest &&
        !cli_manifest_prepare(batch->manifest, batch->common[CLI_MANIFEST].text, resuming))
        return false;
    batch->stack_skipped = resuming && cli_batch_has(batch, CLI_STACK) && can_skip_stack(batch);
    if (check || cli_batch_has(batch, CLI_DRY_RUN))
        return true;
    /* One message for a folder that cannot be made, and a place for a manifest inside it. */
    if (batch->destination.kind == CLI_TO_DIRECTORY &&
        (batch->inputs->several || batch->manifest) &&
        !hp_output_make_directories(batch->destination.path, &error)) {
        cli_say_error(NULL, &error);
        return false;
    }
    return !batch->manifest || cli_manifest_start(batch->manifest);
}

/* Names the lines that no input has met, and returns their number. */
static int64_t count_missing(const cli_batch *batch)
{
    const cli_records *expected = &batch->expected;
    int64_t missing = 0;
    for (int64_t i = 0; i < expected->count; i++) {
        const cli_record *record = &expected->at[i];
        if (record->met || !cli_shard_has(batch->shard, record->name))
            continue;
        cli_say("%s: it is missing: %s has a line for it, but no input has that name", record->name,
                cli_input_name(batch->common[CLI_CHECK].text));
        missing++;
    }
    return missing;
}

static bool finish_stack(cli_batch *batch, int64_t failed)
{
    const char *path = batch->destination.path;
    hp_error error;
    if (!failed && batch->count && hp_stack_commit(&batch->stack, &error))
        return true;
    if (!failed && batch->count)
        cli_say_error(NULL, &error);
    else if (!failed)
        cli_say("%s: there is no input to stack", path);
    else if (!batch->stack_lost)
        cli_say("%s: the stack is not written, since an input failed",
                strcmp(path, "-") ? path : "standard output");
    return false;
}

static void say_counts(const cli_batch *batch, int64_t failed, double seconds)
{
    bool wanted = cli_batch_has(batch, CLI_VERBOSE) ||
                  (isatty(STDERR_FILENO) && !cli_batch_has(batch, CLI_QUIET));
    if (!batch->inputs->several || !(wanted || failed))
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
    if (batch->count > 1)
        keep_buffers();
    bool silent = cli_batch_has(batch, CLI_QUIET) || cli_batch_has(batch, CLI_DRY_RUN) ||
                  batch->bench_runs || (batch->manifest && isatty(batch->manifest->fd));
    cli_progress_start(&batch->progress, batch->count, !silent);
    struct stat status;
    bool to_pipe = batch->destination.kind == CLI_TO_STREAM ||
                   (is_stacking(batch) && stat(batch->destination.path, &status) == 0 &&
                    (!S_ISREG(status.st_mode) || hp_output_replaces("-", batch->destination.path)));
    hp_crew_run(&(hp_crew_plan){.count = batch->count,
                                .threads = batch->recipe->engine.threads,
                                .takes_turns = to_pipe,
                                .work = run_task,
                                .end = end_task,
                                .context = batch});
    double seconds = cli_progress_finish(&batch->progress);

    int64_t failed =
        batch->progress.counts[CLI_NOT_DONE] + batch->inputs->failures + count_missing(batch);
    bool stacked = !is_stacking(batch) || finish_stack(batch, failed);
    bool recording = batch->manifest && !cli_batch_has(batch, CLI_DRY_RUN);
    bool recorded = !recording || cli_manifest_finish(batch->manifest);
    if (recording && !stacked)
        cli_manifest_retract(batch->manifest, "the stack was not written");
    say_counts(batch, failed, seconds);
    return !failed && stacked && recorded;
}

int cli_batch_run(cli_batch *batch)
{
    cli_manifest manifest = {.fd = -1};
    batch->manifest = cli_batch_has(batch, CLI_MANIFEST) ? &manifest : NULL;
    choose_inputs(batch);
    bool ok = prepare(batch) && run_all(batch);
    batch->manifest = NULL;
    cli_manifest_close(&manifest);
    cli_records_free(&batch->expected);
    hp_stack_close(&batch->stack);
    free(batch->first_items);
    free(batch->chosen);
    return ok ? CLI_OK : CLI_FAILED;
}
