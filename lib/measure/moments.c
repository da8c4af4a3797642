#include "measure/moments.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "core/samples.h"
#include "measure/holes.h"

enum { PIECE_SAMPLES = 1024, LANES = 4 };

/* Chan's formula, which unlike a sum of squares loses nothing where the mean is large. */
static void merge(hp_moments *total, const hp_moments *more)
{
    if (total->count == 0)
        *total = *more;
    else if (more->count) {
        double step = more->mean - total->mean;
        double share = (double)more->count / (double)(total->count + more->count);
        total->squares += more->squares + step * step * share * (double)total->count;
        total->mean += step * share;
        total->count += more->count;
        total->min = fmin(total->min, more->min);
        total->max = fmax(total->max, more->max);
    }
}

/* The sum of value - centre, or of its square. With several lanes, an addition need not wait for
 * the one before. */
HP_INLINE double sum_about(const double *values, int64_t count, double centre, bool squared)
{
    double lanes[LANES] = {0};
    for (int64_t i = 0; i < count; i += LANES) {
        for (int lane = 0; lane < LANES; lane++) {
            double distance = i + lane < count ? values[i + lane] - centre : 0;
            lanes[lane] += squared ? distance * distance : distance;
        }
    }
    return (lanes[0] + lanes[1]) + (lanes[2] + lanes[3]);
}

static void add_piece(hp_moments *total, const hp_samples *samples, hp_hole hole, int64_t first,
                      int64_t end)
{
    double values[PIECE_SAMPLES], min = INFINITY, max = -INFINITY;
    int64_t count = 0;
    for (int64_t x = first; x < end; x++) {
        double value = hp_samples_get(samples, x);
        if (!isfinite(value) || hp_is_hole(hole, value))
            continue;
        values[count++] = value;
        min = value < min ? value : min;
        max = value > max ? value : max;
    }
    if (count == 0)
        return;
    double mean = sum_about(values, count, 0, false) / (double)count;
    merge(total, &(hp_moments){count, mean, min, max, sum_about(values, count, mean, true)});
}

typedef struct {
    hp_moments *channels;
    hp_hole hole;
} tally;

static bool add_rows(void *state, const hp_view *view, hp_range rows, hp_error *error)
{
    (void)error;
    const tally *seen = state;
    hp_shape shape = view->tensor.shape;
    for (int64_t row = rows.first; row < rows.end; row++) {
        for (int64_t plane = 0; plane < shape.c * shape.d; plane++) {
            hp_samples samples = hp_samples_of(view, plane, row, HP_TOO_LARGE);
            for (int64_t x = 0; x < shape.w; x += PIECE_SAMPLES)
                add_piece(&seen->channels[plane / shape.d], &samples, seen->hole, x,
                          hp_min(x + PIECE_SAMPLES, shape.w));
        }
    }
    return true;
}

static bool start(hp_channel_moments *moments, int64_t channels, hp_error *error)
{
    *moments = (hp_channel_moments){calloc(channels, sizeof *moments->at), channels};
    return moments->at || hp_fail_memory(error, "out of memory for its statistics");
}

bool hp_moments_measure(hp_job *job, hp_channel_moments *moments)
{
    hp_hole hole = hp_carry_description(job).hole;
    if (hole.kind == HP_HOLE_LOST)
        return hp_fail(&job->error, "after arithmetic, its holes cannot be told from its data; "
                                    "leave that out, or --keep-values takes them as plain numbers");
    return start(moments, job->chain.tensor.shape.c, &job->error) &&
           hp_job_drain(job, &(hp_row_consumer){add_rows, &(tally){moments->at, hole}}, 1);
}

bool hp_moments_add(hp_channel_moments *total, const hp_channel_moments *more, hp_error *error)
{
    if (!total->at && !start(total, more->channels, error))
        return false;
    if (more->channels != total->channels)
        return hp_fail(error,
                       "its result has %" PRId64 " channel%s, but the first has %" PRId64
                       "; make them alike with --channels",
                       more->channels, more->channels == 1 ? "" : "s", total->channels);
    for (int64_t c = 0; c < total->channels; c++)
        merge(&total->at[c], &more->at[c]);
    return true;
}
