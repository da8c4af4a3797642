#include "cmd/batch/attempt.h"

#include "cmd/args/options.h"
#include "cmd/files/same_file.h"
#include "cmd/manifest/line.h"
#include "pipeline/split.h"

static int admit(void *context, int64_t bytes)
{
    cli_attempt *self = context;
    return hp_work_queue_admit(self->worker, bytes);
}

static void advance(void *context, double done)
{
    cli_attempt *self = context;
    cli_progress_advance(&self->batch->progress, &self->share, done);
}

bool cli_attempt_open(cli_attempt *self)
{
    if (self->input->fault)
        return hp_fail(&self->job.error, "%s", self->input->fault);
    self->opened = true;
    hp_source source = cli_input_source(self->input);
    source.replaced = cli_batch_replaces(self->batch, self->input) == CLI_REPLACES_OWN;
    if (!hp_job_open(&self->job, &self->recipe, source))
        return false;
    self->watcher = (hp_watcher){admit, self->input->part ? NULL : advance, self,
                                 hp_work_queue_usual_threads(self->worker)};
    self->job.watcher = self->batch->bench_runs ? NULL : &self->watcher;
    hp_shape shape = self->job.reader.tensor.shape;
    if (self->batch->count == 1 && !self->input->part)
        self->batch->progress.megapixels = (double)hp_shape_count(&shape) / (double)shape.c / 1e6;
    return true;
}

bool cli_attempt_plan(cli_attempt *self, const hp_codec *format)
{
    hp_job *job = &self->job;
    if (cli_batch_has(self->batch, CLI_SPLIT)) {
        if (!hp_split_plan(job, format, &self->stored))
            return false;
        self->items = job->chain.tensor.shape.n;
        return true;
    }
    /* Under --check each input has a recipe of its own. */
    bool cached = self->batch->plans && !cli_batch_has(self->batch, CLI_CHECK);
    if (!(cached ? hp_plan_cache_plan(&self->batch->plans[self->worker->thread], job, format)
                 : hp_job_plan(job, format)))
        return false;
    self->stored = job->chain.tensor.type;
    return true;
}

bool cli_attempt_name_output(cli_attempt *self, const hp_codec *input_format)
{
    self->output = cli_output_target(&self->batch->destination, self->input, input_format,
                                     &self->arena, &self->job.error);
    return self->output.path != NULL;
}

bool cli_attempt_spares_inputs(cli_attempt *self)
{
    cli_batch *batch = self->batch;
    cli_target output = self->output;
    struct stat status;
    if (cli_batch_has(self->batch, CLI_FORCE) || !cli_target_stat(output, &status))
        return true;
    bool own = self->input->path && !self->input->part &&
               cli_target_replaces(output, cli_input_source(self->input));
    for (int i = 0; i < self->recipe.step_count; i++) {
        const hp_array *side_input = batch->recipe->steps[i].side_input;
        own |= side_input && cli_target_replaces(output, hp_source_named(side_input->file));
    }
    if (!own && !(S_ISREG(status.st_mode) && cli_inputs_include(batch->inputs, &status)))
        return true;
    return hp_fail_at(&self->job.error, cli_target_name(output),
                      "the output would replace %s input; name another, or add --force",
                      own ? "its own" : "another");
}

char *cli_attempt_line(const cli_attempt *self, const hp_job *job)
{
    json_t *line = cli_manifest_line_of_result(self->input, self->output.path, job);
    cli_manifest_line_set_fingerprints(line, &self->output_fingerprint, &self->input_fingerprint);
    return cli_json_line(line);
}
