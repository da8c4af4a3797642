#include "cmd/batch/batch.h"

#include <fcntl.h>
#include <inttypes.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cmd/args/options.h"
#include "cmd/batch/attempt_run.h"
#include "cmd/batch/kept_lines.h"
#include "cmd/batch/replaced.h"
#include "cmd/batch/resume.h"
#include "cmd/batch/stack.h"
#include "cmd/files/directory.h"
#include "cmd/files/same_file.h"
#include "cmd/manifest/line.h"
#include "cmd/memory.h"
#include "cmd/term/messages.h"

static bool is_stacking(const cli_batch *batch)
{
    return cli_batch_has(batch, CLI_STACK) && !cli_batch_has(batch, CLI_CHECK) &&
           !cli_batch_has(batch, CLI_DRY_RUN) && !batch->stack_skipped;
}

static void *run_attempt(void *context, hp_worker *worker)
{
    cli_attempt_result *result = cli_need(malloc(sizeof *result));
    *result = cli_attempt_run(context, worker);
    return result;
}

static void list_output(const cli_batch *batch, const char *path)
{
    if (cli_batch_has(batch, CLI_NULL))
        fwrite(path, 1, strlen(path) + 1, stdout);
    else
        cli_print_line(path);
}

/* An input's place in a stack is known only when all before it have ended. */
static void number_line(cli_batch *batch, cli_attempt_result *result)
{
    json_t *line = cli_need(json_loads(result->line, 0, NULL));
    int64_t items = cli_manifest_line_set_index(line, batch->stacked_items);
    batch->stacked_items = hp_min(batch->stacked_items + items, HP_TOO_LARGE);
    free(result->line);
    result->line = cli_json_line(line);
}

static void end_attempt(void *context, void *returned)
{
    cli_batch *batch = context;
    cli_attempt_result *result = returned;
    bool stack = cli_batch_has(batch, CLI_STACK);
    if (is_stacking(batch) && result->outcome == CLI_DONE)
        cli_batch_keep_in_stack(batch, result->index);
    if (result->line && cli_batch_has(batch, CLI_DRY_RUN)) {
        if (!stack || batch->stacked_items++ == 0)
            list_output(batch, result->line);
    } else if (result->line) {
        if (stack && result->outcome != CLI_NOT_DONE)
            number_line(batch, result);
        cli_manifest_add(batch->manifest, result->line, result->fresh);
    }
    free(result->line);
    free(result);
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

/* How many inputs can be worked on at once with the descriptors that the process may still open. */
static int most_at_once(const cli_batch *batch)
{
    enum { PER_INPUT = 3, SHARED = 4 }; /* an input, its output and one in passing; a stack's */
    int64_t wanted = hp_min(batch->count, batch->recipe->engine.threads) * PER_INPUT + SHARED;
    int64_t limit = sysconf(_SC_OPEN_MAX), unused = 0;
    for (int fd = 0; batch->count > 1 && fd < limit && unused < wanted; fd++)
        unused += fcntl(fd, F_GETFD) < 0;
    return (int)hp_max((unused - SHARED) / PER_INPUT, 1);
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
    cli_resume_choose_kept_lines(batch);
    return cli_manifest_start(batch->manifest, batch->replaces != NULL);
}

/* Names the lines that no input has met, and returns their number. */
static int64_t count_missing(const cli_batch *batch)
{
    const cli_manifest_index *expected = &batch->expected;
    int64_t missing = 0;
    for (int64_t i = 0; i < expected->count; i++) {
        const cli_manifest_entry *entry = &expected->at[i];
        if (entry->met || !cli_shard_has(batch->shard, entry->name))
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
                   (is_stacking(batch) && stat(batch->destination.target.path, &status) == 0 &&
                    (!S_ISREG(status.st_mode) ||
                     cli_target_replaces(CLI_STANDARD_OUTPUT,
                                         (hp_source){.path = batch->destination.target.path})));
    hp_work_queue_run(&(hp_work_list){.count = batch->count,
                                      .pool = batch->recipe->engine.pool,
                                      .threads = batch->recipe->engine.threads,
                                      .most_at_once = most_at_once(batch),
                                      .takes_turns = to_pipe,
                                      .work = run_attempt,
                                      .end = end_attempt,
                                      .context = batch});
    double seconds = cli_progress_finish(&batch->progress);

    int64_t failed =
        batch->progress.counts[CLI_NOT_DONE] + batch->inputs->failures + count_missing(batch);
    bool stacked = !is_stacking(batch) || cli_batch_finish_stack(batch, failed);
    bool recording = batch->manifest && !cli_batch_has(batch, CLI_DRY_RUN);
    bool recorded = !recording || cli_manifest_finish(batch->manifest);
    if (recording && is_stacking(batch))
        recorded = cli_batch_record_stack(batch, stacked);
    say_counts(batch, failed, seconds);
    return !failed && stacked && recorded;
}

int cli_batch_run(cli_batch *batch)
{
    cli_manifest manifest = CLI_NO_MANIFEST;
    batch->manifest = cli_batch_has(batch, CLI_MANIFEST) ? &manifest : NULL;
    batch->stack.squeeze = cli_batch_has(batch, HP_OPTION_SQUEEZE);
    choose_inputs(batch);
    bool ok = prepare(batch) && run_all(batch);
    batch->manifest = NULL;
    cli_manifest_close(&manifest);
    cli_manifest_index_free(&batch->expected);
    cli_batch_close_stack(batch);
    free(batch->replaces);
    free(batch->chosen);
    return ok ? CLI_OK : CLI_FAILED;
}
