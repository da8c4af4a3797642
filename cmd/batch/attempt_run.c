#include "cmd/batch/attempt_run.h"

#include <string.h>

#include "cmd/args/options.h"
#include "cmd/batch/attempt_check.h"
#include "cmd/batch/attempt_stack.h"
#include "cmd/batch/attempt_write.h"
#include "cmd/batch/kept_lines.h"
#include "cmd/batch/resume.h"
#include "cmd/manifest/line.h"
#include "cmd/memory.h"
#include "cmd/term/messages.h"
#include "codecs/table.h"

static cli_outcome skip(cli_attempt *self)
{
    if (cli_batch_has(self->batch, CLI_DRY_RUN) ||
        (cli_batch_has(self->batch, CLI_STACK) && self->worker->index > 0))
        return CLI_SKIPPED;
    /* A run that was replacing this output may have been killed. */
    const char *leftover = cli_temporary_name(self->output.path, &self->arena, &self->job.error);
    if (leftover)
        cli_temporary_clear(leftover);
    return CLI_SKIPPED;
}

static bool rehearse(cli_attempt *self)
{
    const char *path = self->input->path;
    struct stat status;
    bool is_file =
        self->input->standard_input || (stat(path, &status) == 0 && !S_ISDIR(status.st_mode));
    /* Opening what is no file gives the error of a real run. */
    return is_file ? cli_attempt_spares_inputs(self) : cli_attempt_open(self);
}

static cli_outcome work(cli_attempt *self)
{
    if (cli_batch_has(self->batch, CLI_SKIP_EXISTING) || cli_batch_has(self->batch, CLI_DRY_RUN)) {
        const hp_codec *format = hp_codec_of_file(self->input->path);
        if (!cli_attempt_name_output(self, format))
            return CLI_NOT_DONE;
        cli_outcome verdict = cli_batch_has(self->batch, CLI_SKIP_EXISTING)
                                  ? cli_resume_judge(self, format)
                                  : CLI_DONE;
        if (verdict != CLI_DONE)
            return verdict == CLI_SKIPPED ? skip(self) : CLI_NOT_DONE;
    }
    bool ok = cli_batch_has(self->batch, CLI_DRY_RUN) ? rehearse(self)
              : cli_batch_has(self->batch, CLI_CHECK) ? cli_attempt_check(self)
              : cli_batch_has(self->batch, CLI_STACK) ? cli_attempt_stack(self)
                                                      : cli_attempt_write(self);
    return ok ? CLI_DONE : CLI_NOT_DONE;
}

static void tell_of_failure(cli_attempt *self)
{
    /* One error of the output is enough for a whole stack. */
    const char *file = self->job.error.file;
    bool of_stack = cli_batch_has(self->batch, CLI_STACK) && file && self->output.path &&
                    (strcmp(file, self->output.path) == 0 || strcmp(file, "standard output") == 0 ||
                     (cli_batch_has(self->batch, CLI_SKIP_FAILED) &&
                      strcmp(file, cli_scratch_directory()) == 0));
    if (!of_stack || !atomic_exchange(&self->batch->stack_lost, true))
        cli_say_error(self->input->path, &self->job.error);
}

static void tell_of_success(const cli_attempt *self, cli_outcome outcome)
{
    const hp_job *job = &self->job;
    const char *path = self->input->path, *input = path ? cli_input_name(path) : "fill";
    if (self->opened && !cli_batch_has(self->batch, CLI_QUIET))
        cli_say_warnings(path, &job->warnings);
    if (!cli_batch_has(self->batch, CLI_VERBOSE))
        return;
    if (outcome == CLI_SKIPPED)
        cli_say("%s: skipped, since %s exists", input, self->output.path);
    else if (cli_batch_has(self->batch, CLI_CHECK))
        cli_say("%s: matches", input);
    else if (!self->opened)
        cli_say("%s -> %s", input, self->output.path);
    else if (self->output.path)
        cli_say("%s -> %s: %s %s %s", input, self->output.path, job->format->name,
                hp_type_name(job->chain.tensor.type), hp_dims_text(&job->dims).text);
}

static char *line_of(cli_attempt *self, cli_outcome outcome)
{
    const cli_batch *batch = self->batch;
    if (cli_batch_has(batch, CLI_DRY_RUN)) {
        bool listed =
            outcome == CLI_DONE && (self->worker->index == 0 || !cli_batch_has(batch, CLI_STACK) ||
                                    cli_batch_has(batch, CLI_SKIP_FAILED));
        return listed ? cli_need(strdup(self->output.path)) : NULL;
    }
    if (!batch->manifest)
        return NULL;
    if (outcome == CLI_DONE)
        return cli_attempt_line(self);
    if (self->keeps_line)
        return cli_json_line(json_incref(self->recalled));
    if (outcome == CLI_NOT_DONE)
        return cli_json_line(cli_manifest_line_of_failure(self->input, &self->job.error,
                                                          cli_resume_recall_replacement(self)));
    json_t *line =
        cli_manifest_line_of_skip(self->input, self->output.path, json_incref(self->recalled));
    cli_manifest_line_set_fingerprints(line, &self->output_fingerprint, &self->input_fingerprint);
    return cli_json_line(line);
}

cli_attempt_result cli_attempt_run(cli_batch *batch, hp_worker *worker)
{
    cli_attempt self = {.batch = batch,
                        .worker = worker,
                        .input = batch->chosen[worker->index],
                        .recipe = *batch->recipe};
    cli_outcome outcome = work(&self);
    if (outcome == CLI_NOT_DONE)
        tell_of_failure(&self);
    else
        tell_of_success(&self, outcome);
    cli_attempt_result result = {.index = worker->index,
                                 .outcome = outcome,
                                 .line = line_of(&self, outcome),
                                 .fresh = outcome == CLI_NOT_DONE ||
                                          (outcome == CLI_DONE && !self.line_added)};
    json_decref(self.recalled);
    if (self.opened)
        hp_job_close(&self.job);
    hp_arena_free(&self.arena);
    cli_progress_count(&batch->progress, self.share, outcome);
    return result;
}
