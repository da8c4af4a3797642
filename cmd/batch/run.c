#include "cmd/batch/run.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "cmd/batch/joint.h"
#include "cmd/batch/resume.h"
#include "cmd/batch/sink.h"
#include "cmd/batch/survey.h"
#include "cmd/batch/work.h"
#include "cmd/memory.h"
#include "cmd/term/messages.h"

static void choose_inputs(cli_batch *batch)
{
    const cli_inputs *inputs = batch->inputs;
    batch->chosen = cli_reallocate(NULL, inputs->count, sizeof(cli_input *));
    for (const cli_input *input = inputs->at; input < inputs->at + inputs->count; input++) {
        if (!cli_batch_takes(batch, input))
            continue;
        batch->chosen[batch->count++] = input;
        batch->has_parts |= cli_batch_is_container(batch, input);
    }
}

/* Every usage error comes before the first change on the disk. */
static bool prepare(cli_batch *batch)
{
    bool dry = cli_batch_has(batch, CLI_DRY_RUN);
    const char *manifest = batch->command->shared[CLI_MANIFEST].text;
    if (batch->manifest && !cli_manifest_prepare(batch->manifest, manifest,
                                                 cli_batch_has(batch, CLI_SKIP_EXISTING), dry))
        return false;
    cli_batch_survey(batch);
    if (batch->manifest)
        cli_resume_start(batch);
    choose_inputs(batch);
    if (batch->sink->begin && !batch->sink->begin(batch))
        return false;
    return !batch->manifest || dry || cli_manifest_start(batch->manifest, batch->lines_first);
}

static void say_counts(const cli_batch *batch, int64_t failed, double seconds)
{
    const _Atomic int64_t *counts = batch->progress.counts;
    bool several = batch->inputs->several || batch->has_parts;
    bool wanted = cli_batch_has(batch, CLI_VERBOSE) || (isatty(STDERR_FILENO) && !cli_quiet);
    if (!(several && (wanted || failed)) && !(counts[CLI_TOO_SMALL] && !cli_quiet))
        return;
    const char *skipped = cli_keep_text(", %" PRId64 " skipped", (int64_t)counts[CLI_SKIPPED]);
    const char *small = cli_keep_text(", %" PRId64 " too small", (int64_t)counts[CLI_TOO_SMALL]);
    cli_say("%" PRId64 " %s%s, %" PRId64 " failed%s%s", (int64_t)counts[CLI_DONE],
            batch->sink->done ? batch->sink->done : "done",
            cli_batch_has(batch, CLI_CHECK) ? "" : skipped, failed,
            counts[CLI_TOO_SMALL] ? small : "",
            cli_batch_has(batch, CLI_DRY_RUN) ? "" : cli_keep_text(" in %.1f s", seconds));
}

static bool run_all(cli_batch *batch)
{
    bool dry = cli_batch_has(batch, CLI_DRY_RUN);
    bool silent =
        cli_quiet || batch->sink->prints || (batch->manifest && isatty(batch->manifest->fd));
    const char *parts = cli_batch_has(batch, CLI_FRAMES) ? "frames" : "images";
    cli_progress_start(&batch->progress, batch->count, batch->has_parts ? parts : NULL, !silent);
    batch->progress.counts[CLI_NOT_DONE] += batch->inputs->failures;
    cli_batch_work(batch);
    double seconds = cli_progress_finish(&batch->progress);
    bool finished = !batch->sink->finish || batch->sink->finish(batch);
    bool recorded = !batch->manifest || dry || cli_manifest_finish(batch->manifest);
    int64_t failed = batch->progress.counts[CLI_NOT_DONE];
    if (!batch->command->clauses[0].verb->run) /* only steps have a closing line */
        say_counts(batch, failed, seconds);
    return !failed && finished && recorded;
}

int cli_batch_run(cli_batch *batch)
{
    cli_manifest manifest = CLI_NO_MANIFEST;
    batch->manifest = cli_batch_has(batch, CLI_MANIFEST) ? &manifest : NULL;
    batch->registry = cli_registry_new();
    bool ok = prepare(batch) && run_all(batch);
    batch->manifest = NULL;
    cli_manifest_close(&manifest);
    cli_joint_free(batch->joint);
    cli_registry_free(batch->registry);
    free(batch->state);
    free(batch->chosen);
    return ok ? CLI_OK : CLI_FAILED;
}
