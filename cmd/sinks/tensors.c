/* The sink of --stack under --all-tensors. A model may pad each picture to the largest, so all wait
 * in memory until the last is known. */
#include <stdlib.h>

#include "cmd/batch/joint.h"
#include "cmd/batch/sink.h"
#include "cmd/memory.h"
#include "pipeline/dict.h"

typedef struct {
    hp_dict_picture picture;
    hp_arena arena; /* owns what `picture` points at */
} measured;

typedef struct {
    hp_model_dict dict;
    hp_buffer *files; /* one for each picture, as are the next */
    hp_arena *arenas;
    int64_t rooms[3];
} collector;

/* Only a manifest can show that such a file is up to date. */
static bool fits(const char *path, cli_source *source)
{
    (void)path, (void)source;
    return false;
}

static bool begin(cli_batch *batch)
{
    collector *self = batch->state = cli_need(calloc(1, sizeof *self));
    self->dict.model = batch->model;
    return cli_joint_begin(batch, fits);
}

static bool work(cli_unit *unit)
{
    measured *own = unit->kept = cli_new(&unit->arena, 1, measured);
    hp_output output = hp_output_to_buffer(&unit->bytes, unit->output);
    return cli_unit_plan(unit, NULL) &&
           hp_dict_measure(&own->picture, unit->batch->model, unit->job, &own->arena) &&
           hp_job_write(unit->job, NULL, &output);
}

static void end_in_order(cli_unit *unit)
{
    collector *self = unit->batch->state;
    hp_model_dict *dict = &self->dict;
    measured *own = unit->kept;
    if (!own)
        return;
    if (unit->outcome == CLI_DONE && dict->count &&
        !hp_dict_joins(dict, &own->picture, &unit->error))
        cli_unit_fail(unit, &unit->error);
    if (unit->outcome != CLI_DONE) {
        hp_arena_free(&own->arena);
        return;
    }
    int64_t at = dict->count++;
    dict->pictures = cli_make_room(dict->pictures, at, &self->rooms[0], sizeof *dict->pictures);
    self->files = cli_make_room(self->files, at, &self->rooms[1], sizeof *self->files);
    self->arenas = cli_make_room(self->arenas, at, &self->rooms[2], sizeof *self->arenas);
    dict->pictures[at] = own->picture;
    self->files[at] = (hp_buffer){unit->bytes.data, unit->bytes.size};
    self->arenas[at] = own->arena;
    unit->bytes.data = NULL;
    if (unit->record_count)
        unit->records->index = at;
}

static bool complete(cli_batch *batch, hp_error *error)
{
    collector *self = batch->state;
    return hp_dict_lay_out(&self->dict, &(int64_t){0}, error) &&
           cli_joint_open(batch->joint, error) &&
           hp_dict_write(&self->dict, self->files, &batch->joint->output.file.output, error);
}

static bool finish(cli_batch *batch)
{
    collector *self = batch->state;
    bool placed = cli_joint_finish_stack(batch->joint, self->dict.count, complete);
    for (int64_t i = 0; i < self->dict.count; i++) {
        free(self->files[i].data);
        hp_arena_free(&self->arenas[i]);
    }
    free(self->dict.pictures);
    free(self->files);
    free(self->arenas);
    return placed;
}

const cli_sink cli_tensors_sink = {begin, cli_joint_claim, work, end_in_order, finish};
