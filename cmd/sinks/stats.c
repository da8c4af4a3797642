/* The sink of --stats. */
#include <math.h>
#include <stdlib.h>

#include "cmd/batch/sink.h"
#include "cmd/memory.h"
#include "codecs/array/array_read.h"
#include "measure/moments.h"

static bool begin(cli_batch *batch)
{
    /* The figures are of plain numbers, not of a palette's indices. */
    hp_recipe *recipe = batch->recipe;
    recipe->read.kept_types = recipe->keep_type ? recipe->read.kept_types : 0;
    recipe->read.keep_palette = false;
    batch->state = cli_need(calloc(1, sizeof(hp_channel_moments)));
    return true;
}

static bool work(cli_unit *unit)
{
    hp_job *job = unit->job;
    unit->kept = cli_new(&unit->arena, 1, hp_channel_moments);
    return cli_unit_open(unit) && hp_reader_unflatten(&job->reader, &job->error) &&
           cli_unit_plan(unit, NULL) && hp_moments_measure(job, unit->kept);
}

static void end_in_order(cli_unit *unit)
{
    hp_channel_moments *own = unit->kept;
    if (own && unit->outcome == CLI_DONE && !hp_moments_add(unit->batch->state, own, &unit->error))
        cli_unit_fail(unit, &unit->error);
    if (own)
        free(own->at);
}

static void append(json_t *object, const char *key, json_t *value)
{
    json_array_append_new(json_object_get(object, key), value);
}

static bool finish(cli_batch *batch)
{
    static const char *const keys[] = {"count", "mean", "std", "min", "max"};
    hp_channel_moments *total = batch->state;
    json_t *stats = json_object();
    json_object_set_new(stats, "files", json_integer(batch->progress.counts[CLI_DONE]));
    for (int i = 0; i < HP_COUNT(keys); i++)
        json_object_set_new(stats, keys[i], json_array());
    for (int64_t c = 0; c < total->channels; c++) {
        const hp_moments *seen = &total->at[c];
        bool any = seen->count > 0;
        append(stats, "count", json_integer(seen->count));
        append(stats, "mean", cli_json_real(any ? seen->mean : NAN));
        append(stats, "std", cli_json_real(any ? sqrt(seen->squares / (double)seen->count) : NAN));
        append(stats, "min", cli_json_real(any ? seen->min : NAN));
        append(stats, "max", cli_json_real(any ? seen->max : NAN));
    }
    cli_json_print(stats);
    free(total->at);
    return true;
}

const cli_sink cli_stats_sink = {begin, NULL, work, end_in_order, finish};
