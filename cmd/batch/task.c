#include "cmd/batch/task.h"

#include <string.h>
#include <unistd.h>

#include "cmd/args/options.h"

static int admit(void *context, int64_t bytes)
{
    cli_task *self = context;
    return hp_work_queue_admit(self->worker, bytes);
}

static void advance(void *context, double done)
{
    cli_task *self = context;
    cli_progress_advance(&self->batch->progress, &self->share, done);
}

bool cli_task_open(cli_task *self)
{
    self->opened = true;
    if (!hp_job_open(&self->job, &self->recipe, hp_source_named(self->input->path)))
        return false;
    self->watcher = (hp_watcher){admit, advance, self};
    self->job.watcher = self->batch->bench_runs ? NULL : &self->watcher;
    hp_shape shape = self->job.reader.tensor.shape;
    if (self->batch->count == 1)
        self->batch->progress.megapixels = (double)hp_shape_count(&shape) / (double)shape.c / 1e6;
    return true;
}

bool cli_task_name_output(cli_task *self, hp_format input_format)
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
    for (int i = 0; i < self->recipe.step_count; i++) {
        const hp_array *side_input = batch->recipe->steps[i].side_input;
        own |= side_input && hp_output_replaces(output, side_input->file);
    }
    if (!own && !(S_ISREG(status.st_mode) && cli_inputs_include(batch->inputs, &status)))
        return true;
    return hp_fail_at(&self->job.error, dash ? "standard output" : output,
                      "the output would replace %s input; name another, or add --force",
                      own ? "its own" : "another");
}

char *cli_task_line(const cli_task *self)
{
    json_t *line = cli_line_of_result(self->input, self->output, &self->job);
    cli_line_set_files(line, &self->output_file, &self->input_file);
    return cli_json_line(line);
}
