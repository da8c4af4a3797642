/* The sink of --stats. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "cmd/batch/sink.h"
#include "cmd/memory.h"
#include "codecs/array/array_read.h"
#include "measure/moments.h"

typedef struct {
    int64_t channels;
    hp_moments at[];
} figures;

static figures *new_figures(int64_t channels)
{
    figures *self = cli_need(calloc(1, sizeof *self + channels * sizeof *self->at));
    self->channels = channels;
    return self;
}

static bool begin(cli_batch *batch)
{
    /* The figures are of plain numbers, not of a palette's indices. */
    hp_recipe *recipe = batch->recipe;
    recipe->read.kept_types = recipe->keep_type ? recipe->read.kept_types : 0;
    recipe->read.keep_palette = false;
    return true;
}

static bool work(cli_unit *unit)
{
    hp_job *job = unit->job;
    if (!cli_unit_open(unit) || !hp_reader_unflatten(&job->reader, &job->error) ||
        !cli_unit_plan(unit, NULL))
        return false;
    figures *own = unit->kept = new_figures(job->chain.tensor.shape.c);
    return hp_moments_measure(job, own->at, true);
}

static bool add(cli_batch *batch, const figures *own, hp_error *error)
{
    figures *total = batch->state = batch->state ? batch->state : new_figures(own->channels);
    if (own->channels != total->channels)
        return hp_fail(error,
                       "its result has %" PRId64 " channel%s, but the first has %" PRId64
                       "; make them alike with --channels",
                       own->channels, own->channels == 1 ? "" : "s", total->channels);
    for (int64_t c = 0; c < total->channels; c++)
        hp_moments_add(&total->at[c], &own->at[c]);
    return true;
}

static void end_in_order(cli_unit *unit)
{
    if (unit->kept && unit->outcome == CLI_DONE && !add(unit->batch, unit->kept, &unit->error))
        cli_unit_fail(unit, &unit->error);
    free(unit->kept);
}

static bool finish(cli_batch *batch)
{
    static const char *const keys[] = {"mean", "std", "min", "max"};
    const figures *total = batch->state;
    json_t *stats =
        json_pack("{sI s[] s[] s[] s[] s[]}", "files", (json_int_t)batch->progress.counts[CLI_DONE],
                  "count", keys[0], keys[1], keys[2], keys[3]);
    for (int64_t c = 0; total && c < total->channels; c++) {
        const hp_moments *seen = &total->at[c];
        double values[] = {seen->mean, sqrt(seen->squares / (double)seen->count), seen->min,
                           seen->max};
        json_array_append_new(json_object_get(stats, "count"), json_integer(seen->count));
        for (int i = 0; i < HP_COUNT(keys); i++)
            json_array_append_new(json_object_get(stats, keys[i]),
                                  cli_json_real(seen->count ? values[i] : NAN));
    }
    cli_json_print(stats);
    return true;
}

const cli_sink cli_stats_sink = {begin, NULL, work, end_in_order, finish};
