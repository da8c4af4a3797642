#include "cmd/batch/attempt_stack.h"

#include <inttypes.h>
#include <stdlib.h>

#include "cmd/args/options.h"
#include "cmd/batch/stack.h"
#include "cmd/memory.h"

/* Inputs that are batches themselves may differ in length, and the header needs their sum. */
static int64_t count_items(cli_attempt *self)
{
    cli_batch *batch = self->batch;
    free(batch->first_items);
    batch->first_items = NULL;
    if (self->job.dims.rank < hp_job_batch_rank(&self->job))
        return batch->count;
    int64_t *first = batch->first_items = cli_reallocate(NULL, batch->count + 1, sizeof *first);
    first[0] = 0;
    for (int64_t i = 0; i < batch->count; i++) {
        int64_t items = hp_stack_items(&self->job);
        const cli_input *input = batch->chosen[i];
        struct stat status; /* a pipe cannot be read twice, and has to be like the first */
        if (i > self->worker->index && !input->standard_input && stat(input->path, &status) == 0 &&
            S_ISREG(status.st_mode)) {
            hp_job other;
            if (hp_job_open(&other, &self->recipe, cli_input_source(input)) &&
                hp_job_plan(&other, self->job.format))
                items = hp_stack_items(&other);
            hp_job_close(&other);
        }
        first[i + 1] = hp_min(first[i] + items, HP_TOO_LARGE);
    }
    return first[batch->count];
}

static bool wait_to_stack(void *context)
{
    cli_attempt *self = context;
    hp_work_queue_wait_turn(self->worker);
    return self->batch->progress.counts[CLI_NOT_DONE] == 0;
}

static bool put(cli_attempt *self)
{
    cli_batch *batch = self->batch;
    hp_job *job = &self->job;
    int64_t index = self->worker->index;
    const int64_t *first = batch->first_items;
    if (hp_stack_items(job) != (first ? first[index + 1] - first[index] : 1))
        return hp_fail(&job->error,
                       "its result has %" PRId64
                       " items, unlike the stack's first; to join batches "
                       "of any length, name only files, with a batch first",
                       hp_stack_items(job));
    hp_stack_place place = {first ? first[index] : index, wait_to_stack, self};
    return hp_stack_put(&batch->stack, job, &place);
}

/* The first input that can be planned decides the stack's shape. Under --skip-failed it is the
 * first that succeeds, so the others wait until one has. */
static bool put_first(cli_attempt *self)
{
    cli_batch *batch = self->batch;
    if (!cli_attempt_spares_inputs(self) || !cli_batch_open_stack(batch, &self->job.error) ||
        !hp_stack_start(&batch->stack, count_items(self), &self->job))
        return false;
    batch->stack_started = !cli_batch_has(batch, CLI_SKIP_FAILED);
    if (!put(self))
        return false;
    batch->stack_started = true;
    return true;
}

bool cli_attempt_stack(cli_attempt *self)
{
    cli_batch *batch = self->batch;
    hp_job *job = &self->job;
    self->output = batch->destination.target;
    hp_error_set(&job->error, self->output.path, "the stack could not be written");
    if (batch->stack_lost || !cli_attempt_open(self) ||
        !cli_attempt_plan(self, batch->destination.format))
        return false;
    if (batch->has_parts) { /* its place is known only in its turn */
        hp_output waiting = hp_output_to_buffer(&self->result->bytes, NULL);
        return cli_attempt_spares_inputs(self) &&
               hp_stack_render(job, &waiting, &self->result->entry);
    }
    if (!batch->stack_started)
        hp_work_queue_wait_turn(self->worker);
    return batch->stack_started ? put(self) : !batch->stack_lost && put_first(self);
}
