#include "cmd/task.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cmd/bench.h"
#include "cmd/common.h"
#include "cmd/messages.h"
#include "cmd/resume.h"
#include "cmd/store.h"
#include "io/peek.h"

static int admit(void *context, int64_t bytes)
{
    cli_task *self = context;
    return hp_crew_admit(self->hand, bytes);
}

static void advance(void *context, double done)
{
    cli_task *self = context;
    cli_progress_advance(&self->batch->progress, &self->share, done);
}

bool cli_task_open(cli_task *self)
{
    self->opened = true;
    if (!hp_job_open(&self->job, &self->recipe, self->input->path))
        return false;
    self->watcher = (hp_watcher){admit, advance, self};
    self->job.watcher = self->batch->bench_runs ? NULL : &self->watcher;
    hp_shape shape = self->job.reader.tensor.shape;
    if (self->batch->count == 1)
        self->batch->progress.megapixels = (double)hp_shape_count(&shape) / (double)shape.c / 1e6;
    return true;
}

static bool name_output(cli_task *self, hp_format input_format)
{
    self->output = cli_output_path(&self->batch->destination, self->input->name, input_format,
                                   &self->arena, &self->job.error);
    return self->output != NULL;
}

bool cli_task_spares_inputs(cli_task *self)
{
    cli_batch *batch = self->batch;
    const char *output = self->output, *path = self->input->path;
    struct stat status;
    bool dash = strcmp(output, "-") == 0;
    if (cli_batch_has(self->batch, CLI_FORCE) ||
        (dash ? fstat(STDOUT_FILENO, &status) : stat(output, &status)) != 0)
        return true;
    bool own = path && hp_output_replaces(output, path);
    for (int i = 0; batch->steps && i < self->recipe.step_count; i++) {
        const hp_array *side_input = batch->steps[i].side_input;
        own |= side_input && hp_output_replaces(output, side_input->file);
    }
    if (!own && !(S_ISREG(status.st_mode) && cli_inputs_include(batch->inputs, &status)))
        return true;
    return hp_fail_at(&self->job.error, dash ? "standard output" : output,
                      "the output would replace %s input; name another, or add --force",
                      own ? "its own" : "another");
}

/* Most files go where the thread's last one went, and making sure of that costs a system call for
 * each part of the path. */
static bool make_directories(cli_task *self)
{
    static _Thread_local char last[256];
    if (self->batch->destination.kind != CLI_TO_DIRECTORY)
        return true;
    size_t length = hp_path_name(self->output) - self->output;
    if (strlen(last) == length && memcmp(last, self->output, length) == 0)
        return true;
    if (!hp_output_make_directories(self->output, &self->job.error))
        return false;
    if (length < sizeof last)
        *(char *)mempcpy(last, self->output, length) = '\0';
    return true;
}

static char *line_of_result(const cli_task *self)
{
    json_t *line = cli_line_of_result(self->input, self->output, &self->job);
    cli_line_set_files(line, &self->output_file, &self->input_file);
    return cli_json_line(line);
}

/* The line goes to the disk before the input is replaced. Whenever the run stops, the file then has
 * one of the line's two hashes, which tells a resumed run whether it has been done. */
static bool secure_line(cli_task *self)
{
    if (!hp_fingerprint_of_path(self->output, &self->input_file))
        return hp_fail(&self->job.error, "cannot read it: %s", strerror(errno));
    char *line = line_of_result(self);
    self->secured = cli_manifest_secure(self->batch->manifest, line);
    free(line);
    return self->secured ||
           hp_fail(&self->job.error, "it is left as it was, since the manifest cannot be written");
}

static bool commit(cli_task *self, hp_output *output)
{
    const cli_manifest *manifest = self->batch->manifest;
    cli_replaces replaces = cli_batch_replaces(self->batch, self->input);
    hp_error *error = &self->job.error;
    if (manifest && !hp_output_fingerprint(output, &self->output_file, error))
        return false;
    if (replaces != CLI_REPLACES_NONE && !hp_output_sync(output, error))
        return false;
    if (replaces == CLI_REPLACES_OWN && output->target && manifest && manifest->regular &&
        !secure_line(self))
        return false;
    return hp_output_commit(output, error);
}

static bool write_file(cli_task *self)
{
    const cli_batch *batch = self->batch;
    hp_job *job = &self->job;
    if (!cli_task_open(self))
        return false;
    hp_format format = cli_output_format(&batch->destination, job->reader.format);
    if (batch->destination.kind == CLI_TO_NOWHERE)
        return cli_bench(job, batch->bench_runs, format, NULL);
    if (!name_output(self, job->reader.format) || !cli_task_spares_inputs(self))
        return false;
    hp_output output;
    if ((!batch->bench_runs && !hp_job_plan(job, format)) || !make_directories(self) ||
        !hp_output_open(&output, self->output, &job->arena, &job->error))
        return false;
    bool ok = (batch->bench_runs ? cli_bench(job, batch->bench_runs, format, &output)
                                 : hp_job_write(job, NULL, &output)) &&
              commit(self, &output);
    hp_output_close(&output);
    return ok;
}

static cli_outcome skip(cli_task *self)
{
    if (cli_batch_has(self->batch, CLI_DRY_RUN) ||
        (cli_batch_has(self->batch, CLI_STACK) && self->hand->index > 0))
        return CLI_SKIPPED;
    /* A run that was replacing this output may have been killed. */
    const char *leftover = hp_temporary_name(self->output, &self->arena, &self->job.error);
    if (leftover)
        hp_temporary_clear(leftover);
    return CLI_SKIPPED;
}

static bool rehearse(cli_task *self)
{
    const char *path = self->input->path;
    struct stat status;
    bool is_file = strcmp(path, "-") == 0 || (stat(path, &status) == 0 && !S_ISDIR(status.st_mode));
    /* Opening what is no file gives the error of a real run. */
    return is_file ? cli_task_spares_inputs(self) : cli_task_open(self);
}

static cli_outcome work(cli_task *self)
{
    if (cli_batch_has(self->batch, CLI_SKIP_EXISTING) || cli_batch_has(self->batch, CLI_DRY_RUN)) {
        hp_format format = hp_peek_format(self->input->path);
        if (!name_output(self, format))
            return CLI_NOT_DONE;
        cli_outcome verdict = cli_batch_has(self->batch, CLI_SKIP_EXISTING)
                                  ? cli_resume_judge(self, format)
                                  : CLI_DONE;
        if (verdict != CLI_DONE)
            return verdict == CLI_SKIPPED ? skip(self) : CLI_NOT_DONE;
    }
    bool ok = cli_batch_has(self->batch, CLI_DRY_RUN) ? rehearse(self)
              : cli_batch_has(self->batch, CLI_CHECK) ? cli_task_check(self)
              : cli_batch_has(self->batch, CLI_STACK) ? cli_task_stack(self)
                                                      : write_file(self);
    return ok ? CLI_DONE : CLI_NOT_DONE;
}

static void tell_of_failure(cli_task *self)
{
    /* One error of the output is enough for a whole stack. */
    const char *file = self->job.error.file;
    bool of_stack =
        cli_batch_has(self->batch, CLI_STACK) && file && self->output &&
        (strcmp(file, self->output) == 0 || strcmp(file, "standard output") == 0 ||
         (self->batch->stack.may_have_gaps && strcmp(file, hp_output_scratch_directory()) == 0));
    if (!of_stack || !atomic_exchange(&self->batch->stack_lost, true))
        cli_say_error(self->input->path, &self->job.error);
}

static void tell_of_success(const cli_task *self, cli_outcome outcome)
{
    const hp_job *job = &self->job;
    const char *path = self->input->path, *input = path ? cli_input_name(path) : "fill";
    if (self->opened && !cli_batch_has(self->batch, CLI_QUIET))
        cli_say_warnings(path, &job->warnings);
    if (!cli_batch_has(self->batch, CLI_VERBOSE))
        return;
    if (outcome == CLI_SKIPPED)
        cli_say("%s: skipped, since %s exists", input, self->output);
    else if (cli_batch_has(self->batch, CLI_CHECK))
        cli_say("%s: matches", input);
    else if (!self->opened)
        cli_say("%s -> %s", input, self->output);
    else if (self->output)
        cli_say("%s -> %s: %s %s %s", input, self->output, hp_format_name(job->format),
                hp_type_name(job->chain.tensor.type), hp_dims_text(&job->dims).text);
}

static char *line_of(cli_task *self, cli_outcome outcome)
{
    const cli_batch *batch = self->batch;
    if (cli_batch_has(batch, CLI_DRY_RUN)) {
        bool listed =
            outcome == CLI_DONE && (self->hand->index == 0 || !cli_batch_has(batch, CLI_STACK) ||
                                    cli_batch_has(batch, CLI_SKIP_FAILED));
        return listed ? cli_need(strdup(self->output)) : NULL;
    }
    if (!batch->manifest)
        return NULL;
    if (outcome == CLI_DONE)
        return line_of_result(self);
    if (self->keeps_line)
        return cli_json_line(json_incref(self->recalled));
    if (outcome == CLI_NOT_DONE)
        return cli_json_line(cli_line_of_failure(self->input, &self->job.error,
                                                 cli_resume_recall_replacement(self)));
    json_t *line = cli_line_of_skip(self->input, self->output, json_incref(self->recalled));
    cli_line_set_files(line, &self->output_file, &self->input_file);
    return cli_json_line(line);
}

cli_ending cli_task_run(cli_batch *batch, hp_hand *hand)
{
    cli_task self = {.batch = batch,
                     .hand = hand,
                     .input = batch->chosen[hand->index],
                     .recipe = *batch->recipe};
    cli_outcome outcome = work(&self);
    if (outcome == CLI_NOT_DONE)
        tell_of_failure(&self);
    else
        tell_of_success(&self, outcome);
    cli_ending ending = {.index = hand->index,
                         .outcome = outcome,
                         .line = line_of(&self, outcome),
                         .fresh =
                             outcome == CLI_NOT_DONE || (outcome == CLI_DONE && !self.secured)};
    json_decref(self.recalled);
    if (self.opened)
        hp_job_close(&self.job);
    hp_arena_free(&self.arena);
    cli_progress_count(&batch->progress, self.share, outcome);
    return ending;
}
