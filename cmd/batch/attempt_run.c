#include "cmd/batch/attempt_run.h"

#include <inttypes.h>
#include <string.h>

#include "cmd/args/options.h"
#include "cmd/batch/attempt_check.h"
#include "cmd/batch/attempt_split.h"
#include "cmd/batch/attempt_stack.h"
#include "cmd/batch/attempt_write.h"
#include "cmd/batch/kept_lines.h"
#include "cmd/batch/resume.h"
#include "cmd/batch/stats.h"
#include "cmd/manifest/line.h"
#include "cmd/memory.h"
#include "cmd/term/messages.h"

static bool is_first(const cli_attempt *self)
{
    return self->input == self->batch->chosen[0];
}

static cli_outcome skip(cli_attempt *self)
{
    if (cli_batch_has(self->batch, CLI_DRY_RUN) ||
        (cli_batch_has(self->batch, CLI_STACK) && !is_first(self)))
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
    bool is_file = self->input->part || self->input->standard_input ||
                   (stat(path, &status) == 0 && !S_ISDIR(status.st_mode));
    /* For a missing file or a directory, opening it gives the error that a real run would. */
    return is_file ? cli_attempt_spares_inputs(self) : cli_attempt_open(self);
}

/* Names the output, and returns CLI_DONE if it is to be made. */
static cli_outcome judge(cli_attempt *self)
{
    const hp_codec *format = cli_input_format(self->input);
    if (!cli_attempt_name_output(self, format))
        return CLI_NOT_DONE;
    cli_outcome verdict =
        cli_batch_has(self->batch, CLI_SKIP_EXISTING) ? cli_resume_judge(self, format) : CLI_DONE;
    return verdict == CLI_SKIPPED ? skip(self) : verdict;
}

static bool make_output(cli_attempt *self)
{
    const cli_batch *batch = self->batch;
    return cli_batch_has(batch, CLI_DRY_RUN) ? rehearse(self)
           : cli_batch_has(batch, CLI_CHECK) ? cli_attempt_check(self)
           : cli_batch_has(batch, CLI_STATS) ? cli_attempt_measure(self)
           : cli_batch_has(batch, CLI_STACK) ? cli_attempt_stack(self)
                                             : cli_attempt_write(self);
}

void cli_attempt_start(cli_attempt *self, cli_batch *batch, hp_worker *worker,
                       const cli_input *input, cli_result *result)
{
    *self = (cli_attempt){.batch = batch,
                          .worker = worker,
                          .input = input,
                          .result = result,
                          .recipe = *batch->recipe};
}

cli_outcome cli_attempt_work(cli_attempt *self)
{
    const cli_batch *batch = self->batch;
    if (cli_batch_has(batch, CLI_SPLIT))
        return cli_attempt_split(self);
    if (self->input->part && cli_batch_joins_parts(batch))
        return cli_attempt_encode(self) ? CLI_DONE : CLI_NOT_DONE;
    if (cli_batch_has(batch, CLI_SKIP_EXISTING) || cli_batch_has(batch, CLI_DRY_RUN)) {
        cli_outcome verdict = judge(self);
        if (verdict != CLI_DONE)
            return verdict;
    }
    return make_output(self) ? CLI_DONE : CLI_NOT_DONE;
}

bool cli_attempt_enter(cli_attempt *self, cli_outcome *outcome)
{
    const cli_batch *batch = self->batch;
    *outcome = CLI_DONE;
    if (cli_batch_has(batch, CLI_CHECK) ||
        !(cli_batch_joins_parts(batch) || cli_batch_has(batch, CLI_STACK)))
        return true;
    *outcome = judge(self);
    if (*outcome != CLI_DONE)
        return false;
    bool dry = cli_batch_has(batch, CLI_DRY_RUN);
    if (!(dry ? rehearse(self) : cli_attempt_spares_inputs(self)))
        *outcome = CLI_NOT_DONE;
    return !dry && *outcome == CLI_DONE;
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
        cli_say_error(cli_input_label(self->input), &self->job.error);
}

static void tell_of_success(const cli_attempt *self, cli_outcome outcome)
{
    const hp_job *job = &self->job;
    const char *path = cli_input_label(self->input), *input = path ? cli_input_name(path) : "fill";
    if (self->opened && !cli_batch_has(self->batch, CLI_QUIET))
        cli_say_warnings(path, &job->warnings);
    if (!cli_batch_has(self->batch, CLI_VERBOSE))
        return;
    if (self->items && !cli_batch_has(self->batch, CLI_CHECK))
        cli_say("%s: %s%" PRId64 " file%s in %s", input,
                outcome == CLI_SKIPPED ? "skipped, since it has its " : "", self->items,
                self->items == 1 ? "" : "s", self->batch->destination.target.path);
    else if (outcome == CLI_SKIPPED)
        cli_say("%s: skipped, since %s exists", input, self->output.path);
    else if (cli_batch_has(self->batch, CLI_CHECK))
        cli_say("%s: matches", input);
    else if (cli_batch_has(self->batch, CLI_STATS))
        cli_say("%s: measured", input);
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
        bool listed = outcome == CLI_DONE && (is_first(self) || !cli_batch_has(batch, CLI_STACK) ||
                                              cli_batch_has(batch, CLI_SKIP_FAILED));
        return listed ? cli_need(strdup(self->output.path)) : NULL;
    }
    if (!batch->manifest)
        return NULL;
    if (outcome == CLI_DONE)
        return cli_attempt_line(self, &self->job);
    if (self->keeps_line)
        return cli_json_line(json_incref(self->recalled));
    if (outcome == CLI_NOT_DONE)
        return cli_json_line(cli_manifest_line_of_failure(self->input, &self->job.error,
                                                          cli_kept_lines_recall_replacement(self)));
    return cli_resume_line_of_skip(self);
}

void cli_attempt_end(cli_attempt *self, cli_outcome outcome)
{
    cli_batch *batch = self->batch;
    cli_result *result = self->result;
    bool container = cli_batch_is_container(batch, self->input);
    bool rehearsed = cli_batch_has(batch, CLI_DRY_RUN) && self->output.path;
    /* A container that was read is reported and counted through its parts. */
    bool silent = container && outcome == CLI_DONE && !rehearsed;
    if (outcome == CLI_NOT_DONE)
        tell_of_failure(self);
    else if (!silent)
        tell_of_success(self, outcome);
    bool has_own_line =
        outcome == CLI_NOT_DONE || rehearsed || !(container || cli_batch_has(batch, CLI_SPLIT));
    char *line = has_own_line ? line_of(self, outcome) : NULL;
    if (line)
        cli_result_add_line(result, line);
    result->outcome = outcome;
    result->fresh = outcome == CLI_NOT_DONE || (outcome == CLI_DONE && !self->line_added);
    json_decref(self->recalled);
    if (self->opened)
        hp_job_close(&self->job);
    hp_arena_free(&self->arena);
    cli_progress_count(&batch->progress, outcome, !silent);
    if (!self->input->part)
        cli_progress_end_file(&batch->progress, self->share, outcome);
}
