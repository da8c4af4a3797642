#include "cmd/batch/task_write.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "cmd/args/options.h"
#include "cmd/batch/bench.h"
#include "core/path.h"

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

/* The line goes to the disk before the input is replaced. Whenever the run stops, the file then has
 * one of the line's two hashes, which tells a resumed run whether it has been done. */
static bool secure_line(cli_task *self)
{
    if (!hp_fingerprint_of_path(self->output, &self->input_file))
        return hp_fail(&self->job.error, "cannot read it: %s", strerror(errno));
    char *line = cli_task_line(self);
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

bool cli_task_write(cli_task *self)
{
    const cli_batch *batch = self->batch;
    hp_job *job = &self->job;
    if (!cli_task_open(self))
        return false;
    hp_format format = cli_output_format(&batch->destination, job->reader.format);
    if (batch->destination.kind == CLI_TO_NOWHERE)
        return cli_bench(job, batch->bench_runs, format, NULL);
    if (!cli_task_name_output(self, job->reader.format) || !cli_task_spares_inputs(self))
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
