#include "measure/moments.h"

#include <math.h>

#include "core/samples.h"
#include "pipeline/carry.h"

enum { PIECE_SAMPLES = 1024, LANES = 4 };

/* Chan's formula, which unlike a sum of squares loses nothing where the mean is large. */
void hp_moments_add(hp_moments *total, const hp_moments *more)
{
    if (more->count == 0)
        return;
    double step = more->mean - total->mean;
    double share = (double)more->count / (double)(total->count + more->count);
    total->squares +=
        more->squares + (total->count ? step * step * share * (double)total->count : 0);
    total->mean += step * share;
    total->sum += more->sum;
    total->min = total->count ? fmin(total->min, more->min) : more->min;
    total->max = total->count ? fmax(total->max, more->max) : more->max;
    total->count += more->count;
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

static bool is_hole(hp_hole hole, double sample)
{
    return hole.kind == HP_HOLE_VALUE ? sample == hole.value
                                      : hole.kind == HP_HOLE_HUGE && fabs(sample) > hole.value;
}

static void add_piece(hp_moments *total, hp_samples samples, hp_hole hole, int64_t first)
{
    double values[PIECE_SAMPLES], min = INFINITY, max = -INFINITY;
    int64_t count = 0;
    for (int64_t x = first; x < hp_min(first + PIECE_SAMPLES, samples.count); x++) {
        double value = hp_samples_get(&samples, x);
        if (!isfinite(value)) {
            ++*(isnan(value) ? &total->nan : &total->inf);
        } else if (!is_hole(hole, value)) {
            values[count++] = value;
            min = value < min ? value : min;
            max = value > max ? value : max;
        }
    }
    double sum = sum_about(values, count, 0, false), mean = sum / (double)count;
    hp_moments_add(total,
                   &(hp_moments){count, sum, mean, min, max, sum_about(values, count, mean, true)});
}

typedef struct {
    hp_moments *moments;
    bool by_channel;
    hp_hole hole;
    int64_t samples;
} tally;

static bool add_rows(void *state, const hp_view *view, hp_range rows, hp_error *error)
{
    (void)error;
    const tally *seen = state;
    hp_shape shape = view->tensor.shape;
    for (int64_t row = rows.first; row < rows.end; row++) {
        for (int64_t plane = 0; plane < shape.c * shape.d; plane++) {
            hp_samples samples = hp_samples_of(view, plane, row, seen->samples);
            for (int64_t x = 0; x < samples.count; x += PIECE_SAMPLES)
                add_piece(&seen->moments[seen->by_channel ? plane / shape.d : 0], samples,
                          seen->hole, x);
        }
    }
    return true;
}

bool hp_moments_measure(hp_job *job, hp_moments *moments, bool by_channel)
{
    tally seen = {moments, by_channel, hp_carry_description(job).hole, hp_dims_count(&job->dims)};
    if (by_channel && seen.hole.kind == HP_HOLE_LOST)
        return hp_fail(&job->error, "after arithmetic, its holes cannot be told from its data; "
                                    "leave that out, or --keep-values takes them as plain numbers");
    return hp_job_drain(job, &(hp_row_consumer){add_rows, &seen}, 1);
}
