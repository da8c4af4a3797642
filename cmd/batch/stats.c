#include "cmd/batch/stats.h"

#include <math.h>

#include "cmd/memory.h"
#include "cmd/term/messages.h"
#include "codecs/array/array_read.h"

bool cli_attempt_measure(cli_attempt *self)
{
    hp_job *job = &self->job;
    return cli_attempt_open(self) && hp_reader_unflatten(&job->reader, &job->error) &&
           cli_attempt_plan(self, self->batch->destination.format) &&
           hp_moments_measure(job, &self->result->moments);
}

void cli_batch_add_to_stats(cli_batch *batch, const cli_input *input, cli_result *result)
{
    hp_error error;
    if (hp_moments_add(&batch->moments, &result->moments, &error)) {
        batch->measured++;
        return;
    }
    cli_say_error(cli_input_label(input), &error);
    cli_result_revoke(result, batch, input, &error);
}

static void append(json_t *object, const char *key, json_t *value)
{
    if (json_array_append_new(json_object_get(object, key), value) != 0)
        cli_out_of_memory();
}

void cli_batch_print_stats(const cli_batch *batch)
{
    static const char *const keys[] = {"count", "mean", "std", "min", "max"};
    json_t *stats = json_object();
    cli_json_set(stats, "files", json_integer(batch->measured));
    for (int i = 0; i < HP_COUNT(keys); i++)
        cli_json_set(stats, keys[i], json_array());
    for (int64_t c = 0; c < batch->moments.channels; c++) {
        const hp_moments *seen = &batch->moments.at[c];
        bool any = seen->count > 0;
        append(stats, "count", json_integer(seen->count));
        append(stats, "mean", cli_json_real(any ? seen->mean : NAN));
        append(stats, "std", cli_json_real(any ? sqrt(seen->squares / (double)seen->count) : NAN));
        append(stats, "min", cli_json_real(any ? seen->min : NAN));
        append(stats, "max", cli_json_real(any ? seen->max : NAN));
    }
    cli_json_print(stats);
}
