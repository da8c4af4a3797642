/* The sink of --stack. Once a picture is planned, it takes the next place in the array, and is then
 * written there side by side with others. The gaps that failures leave are closed in the end. */
#include "pipeline/stack.h"

#include <inttypes.h>
#include <stdlib.h>

#include "cmd/batch/joint.h"
#include "cmd/batch/resume.h"
#include "cmd/batch/sink.h"
#include "cmd/files/identity.h"
#include "cmd/memory.h"
#include "cmd/term/messages.h"
#include "codecs/remnant.h"

typedef struct {
    pthread_mutex_t lock; /* of `turn` */
    pthread_cond_t turned;
    int64_t turn; /* the number of the picture that may take its place, and change the next six */
    hp_stack stack;
    cli_file spool;
    bool started;     /* the shape is decided */
    bool one_each;    /* each input gives one item */
    bool open_length; /* the header has to wait for the end */
    int64_t items;    /* in the places taken so far */

    hp_range *kept; /* the places of the successes that have ended */
    int64_t kept_count, kept_room, kept_items;
} stacker;

/* Adds a picture's items to the first axis of `header`. Fails if they are unlike the rest. */
static bool measure(cli_unit *unit, void *header)
{
    cli_header *planned = header;
    if (!cli_unit_plan(unit, NULL))
        return false;
    hp_stack stack = {.item = hp_stack_item_dims(unit->job)};
    hp_dims before = hp_stack_dims(&stack, planned->dims.size[0]);
    bool alike = !planned->dims.rank ||
                 (hp_dims_equal(&before, &planned->dims) && planned->type == unit->stored);
    planned->dims = hp_stack_dims(&stack, planned->dims.size[0] + hp_stack_items(unit->job));
    planned->type = unit->stored;
    return alike;
}

static bool fits(const char *path, cli_source *source)
{
    const cli_batch *batch = source->batch;
    cli_header planned = {batch->destination.format, .pictures = 1};
    bool ok = !hp_is_remnant(path, planned.format->bare);
    if (!ok || !source->inputs)
        return ok;
    for (cli_unit *unit; ok && (unit = cli_source_next(source)); cli_unit_free(unit)) {
        if (unit->kind == CLI_UNIT_PICTURE)
            cli_unit_with_job(unit, measure, &planned);
        ok = unit->outcome != CLI_NOT_DONE;
    }
    hp_dims all = planned.dims;
    planned.dims.rank = 0;
    for (int i = 0; i < all.rank; i++)
        if (all.size[i] != 1 || !cli_batch_has(batch, HP_OPTION_SQUEEZE))
            planned.dims.size[planned.dims.rank++] = all.size[i];
    return ok && cli_resume_fits((hp_source){.path = path}, planned);
}

static bool begin(cli_batch *batch)
{
    stacker *self = batch->state = cli_need(malloc(sizeof *self));
    *self = (stacker){PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER,
                      .stack.squeeze = cli_batch_has(batch, HP_OPTION_SQUEEZE)};
    return cli_joint_begin(batch, fits);
}

static bool is_for_pipe(const cli_batch *batch)
{
    const char *path = batch->destination.path;
    struct stat status;
    return cli_is_standard_output(path) || (stat(path, &status) == 0 && !S_ISREG(status.st_mode));
}

static bool start(stacker *self, cli_unit *unit)
{
    cli_batch *batch = unit->batch;
    hp_job *job = unit->job;
    hp_output *output = &unit->joint->output.file.output;
    bool one_each = !batch->has_parts && job->dims.rank < hp_job_batch_rank(job);
    self->open_length =
        !one_each || cli_batch_has(batch, CLI_SKIP_FAILED) || cli_batch_has(batch, CLI_MIN_SIZE);
    self->one_each = one_each;
    self->items = 0;
    if (!cli_joint_open(unit->joint, &job->error))
        return false;
    self->stack.output = output;
    /* The header of a pipe cannot be changed afterwards. */
    if (!output->seekable && self->open_length) {
        self->stack.spool = &self->spool.output;
        if (!self->spool.open && !cli_file_open_scratch(&self->spool, &job->error))
            return false;
    }
    return hp_stack_start(&self->stack, one_each ? batch->count : HP_TOO_LARGE, job);
}

static bool take_place(stacker *self, cli_unit *unit)
{
    int64_t items = hp_stack_items(unit->job);
    if (!self->started && !start(self, unit))
        return false;
    if (self->one_each && items != 1)
        return hp_fail(&unit->error,
                       "its result has %" PRId64 " items, unlike the stack's first; to join "
                       "batches of any length, name a batch first",
                       items);
    hp_range *place = unit->kept = cli_new(&unit->arena, 1, hp_range);
    *place = (hp_range){self->items, hp_min(self->items + items, HP_TOO_LARGE)};
    self->items = place->end;
    return true;
}

static bool wait_to_write(void *context)
{
    cli_unit *unit = context;
    hp_work_queue_wait_turn(unit->worker);
    return unit->batch->progress.counts[CLI_NOT_DONE] == 0;
}

static bool put(const stacker *self, cli_unit *unit)
{
    const hp_range *place = unit->kept;
    return hp_stack_put(&self->stack, unit->job,
                        &(hp_stack_place){place->first, wait_to_write, unit});
}

static bool work(cli_unit *unit)
{
    stacker *self = unit->batch->state;
    bool ok = !unit->joint->lost && cli_unit_plan(unit, NULL);
    pthread_mutex_lock(&self->lock);
    while (self->turn != unit->number)
        pthread_cond_wait(&self->turned, &self->lock);
    pthread_mutex_unlock(&self->lock);

    /* Under --skip-failed the first success decides the shape, so the others wait for that. */
    bool alone = !self->started && cli_batch_has(unit->batch, CLI_SKIP_FAILED);
    ok = ok && take_place(self, unit) && (!alone || put(self, unit));
    self->started |= ok;

    pthread_mutex_lock(&self->lock);
    self->turn++;
    pthread_cond_broadcast(&self->turned);
    pthread_mutex_unlock(&self->lock);
    return ok && (alone || put(self, unit));
}

static void end_in_order(cli_unit *unit)
{
    stacker *self = unit->batch->state;
    const char *file = unit->error.file;
    if (unit->outcome == CLI_NOT_DONE && file && unit->joint &&
        (strcmp(file, cli_output_name(unit->joint->output.path)) == 0 ||
         strcmp(file, cli_scratch_directory()) == 0))
        cli_joint_lose(unit->joint, &unit->error);
    if (unit->kind != CLI_UNIT_PICTURE || unit->outcome != CLI_DONE)
        return;
    hp_range place = *(const hp_range *)unit->kept;
    if (unit->record_count)
        unit->records->index = self->kept_items;
    self->kept_items += place.end - place.first;
    if (self->kept_count && self->kept[self->kept_count - 1].end == place.first) {
        self->kept[self->kept_count - 1].end = place.end;
        return;
    }
    self->kept = cli_make_room(self->kept, self->kept_count, &self->kept_room, sizeof place);
    self->kept[self->kept_count++] = place;
}

static bool complete(cli_batch *batch, hp_error *error)
{
    stacker *self = batch->state;
    return !self->open_length ||
           hp_stack_close_gaps(&self->stack, self->kept, self->kept_count, error);
}

static bool finish(cli_batch *batch)
{
    stacker *self = batch->state;
    bool placed = cli_joint_finish_stack(batch->joint, self->kept_count, complete);
    cli_file_close(&self->spool);
    free(self->kept);
    return placed;
}

const cli_sink cli_stack_sink = {begin,        cli_joint_claim, work,
                                 end_in_order, finish,          .takes_turns = is_for_pipe};
