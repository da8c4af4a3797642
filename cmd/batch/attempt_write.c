#include "cmd/batch/attempt_write.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "cmd/args/options.h"
#include "cmd/batch/bench.h"
#include "cmd/files/directory.h"
#include "core/path.h"

/* Most files go where the thread's last one went, and making sure of that costs a system call for
 * each part of the path. */
static bool make_directories(const cli_attempt *self, hp_error *error)
{
    static _Thread_local char last[256];
    if (self->batch->destination.kind != CLI_TO_DIRECTORY)
        return true;
    size_t length = hp_path_name(self->output.path) - self->output.path;
    if (strlen(last) == length && memcmp(last, self->output.path, length) == 0)
        return true;
    if (!cli_make_directories(self->output.path, error))
        return false;
    if (length < sizeof last)
        *(char *)mempcpy(last, self->output.path, length) = '\0';
    return true;
}

bool cli_attempt_open_output(cli_attempt *self, cli_file *file, hp_error *error)
{
    return make_directories(self, error) && cli_file_open(file, self->output, &self->arena, error);
}

/* The line goes to the disk before the input is replaced. Whenever the run stops, the file then has
 * one of the line's two hashes, which tells a resumed run whether it has been done. */
static bool add_line_now(cli_attempt *self)
{
    if (!cli_fingerprint_of_path(self->output.path, &self->input_fingerprint))
        return hp_fail(&self->job.error, "cannot read it: %s", strerror(errno));
    char *line = cli_attempt_line(self, &self->job);
    self->line_added = cli_manifest_add_now(self->batch->manifest, line);
    free(line);
    return self->line_added ||
           hp_fail(&self->job.error, "it is left as it was, since the manifest cannot be written");
}

bool cli_attempt_commit(cli_attempt *self, cli_file *file)
{
    const cli_manifest *manifest = self->batch->manifest;
    cli_replaces replaces = cli_batch_replaces(self->batch, self->input);
    hp_error *error = &self->job.error;
    if (manifest && !cli_file_fingerprint(file, &self->output_fingerprint, error))
        return false;
    if (replaces != CLI_REPLACES_NONE && !cli_file_sync(file, error))
        return false;
    if (replaces == CLI_REPLACES_OWN && file->final_path && manifest && manifest->regular &&
        !self->input->tar && !add_line_now(self))
        return false;
    return cli_file_commit(file, error);
}

bool cli_attempt_write(cli_attempt *self)
{
    const cli_batch *batch = self->batch;
    hp_job *job = &self->job;
    if (!cli_attempt_open(self))
        return false;
    const hp_codec *format = cli_output_format(&batch->destination, job->reader.format);
    if (batch->destination.kind == CLI_TO_NOWHERE)
        return cli_bench(job, batch->bench_runs, format, NULL);
    if (!cli_attempt_name_output(self, job->reader.format) || !cli_attempt_spares_inputs(self))
        return false;
    cli_file file;
    if ((!batch->bench_runs && !cli_attempt_plan(self, format)) ||
        !cli_attempt_open_output(self, &file, &job->error))
        return false;
    bool ok = (batch->bench_runs ? cli_bench(job, batch->bench_runs, format, &file.output)
                                 : hp_job_write(job, NULL, &file.output)) &&
              cli_attempt_commit(self, &file);
    cli_file_close(&file);
    return ok;
}

bool cli_attempt_encode(cli_attempt *self)
{
    cli_result *result = self->result;
    cli_destination destination = self->batch->destination;
    if (self->input->part->member) /* a member keeps its format, even on a pipe */
        destination.kind = CLI_TO_FILE;
    hp_output output = hp_output_to_buffer(&result->bytes, cli_target_name(self->output));
    if (!cli_attempt_open(self))
        return false;
    result->format = cli_output_format(&destination, self->job.reader.format);
    return cli_attempt_plan(self, result->format) && hp_job_write(&self->job, NULL, &output);
}
