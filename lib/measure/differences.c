#include "measure/differences.h"

#include <math.h>

#include "core/samples.h"

/* A sample is taken as value * factor / divisor, in fp32. */
typedef struct {
    float factor, divisor;
} scaling;

typedef struct {
    hp_differences *result;
    const hp_job *first;
    hp_job *streamed, *other;
    hp_view other_rows;
    bool other_is_whole, other_failed;
    scaling scales[2]; /* of those two */
    double unit;       /* the difference of scaled samples that stands for 1 */
    int64_t total;

    double largest;
    int64_t largest_index; /* in the first job's array */
} measurer;

static int64_t array_index(const hp_tensor *tensor, int64_t plane, int64_t row, int64_t x)
{
    hp_shape shape = tensor->shape;
    int64_t item = row / shape.h, y = row % shape.h, c = plane / shape.d, z = plane % shape.d;
    if (tensor->interleaved)
        return (((item * shape.d + z) * shape.h + y) * shape.w + x) * shape.c + c;
    return ((item * shape.c * shape.d + plane) * shape.h + y) * shape.w + x;
}

static void note_largest(measurer *state, double difference, int64_t plane, int64_t row, int64_t x)
{
    int64_t index = array_index(&state->first->chain.tensor, plane, row, x);
    if (difference > state->largest || index < state->largest_index)
        state->largest_index = index;
    state->largest = difference;
}

#define DIFFERENCE(a, b)                                                                           \
    ((a) == (b) || (isnan(a) && isnan(b)) ? 0                                                      \
     : isnan(a) || isnan(b)               ? INFINITY                                               \
                                          : fabs((double)((a) - (b))))

/* For a type that fp32 does not hold. Beside it, a level stands for its quotient in fp32 or in
 * fp64, since an array may have been made from an image in either. */
static double exact_difference(const measurer *state, const hp_samples *ours,
                               const hp_samples *theirs, int64_t x)
{
    long double a = hp_samples_exact(ours, x), b = hp_samples_exact(theirs, x);
    bool ours_scaled = state->scales[0].divisor > 1;
    float range = state->scales[!ours_scaled].divisor;
    if (range == 1)
        return DIFFERENCE(a, b);
    long double level = ours_scaled ? a : b, value = ours_scaled ? b : a;
    long double narrow = (float)level / range, wide = (double)level / range;
    return fmin(DIFFERENCE(narrow, value), DIFFERENCE(wide, value));
}

HP_INLINE double scaled_difference(const measurer *state, const hp_samples *ours,
                                   const hp_samples *theirs, int64_t x)
{
    const scaling *scales = state->scales;
    double a = (float)hp_samples_get(ours, x) * scales[0].factor / scales[0].divisor;
    double b = (float)hp_samples_get(theirs, x) * scales[1].factor / scales[1].divisor;
    return DIFFERENCE(a, b) / state->unit;
}

static void measure_row(measurer *state, const hp_view *view, const hp_view *other, int64_t plane,
                        int64_t row)
{
    hp_differences *result = state->result;
    hp_samples ours = hp_samples_of(view, plane, row, state->total);
    hp_samples theirs = hp_samples_of(other, plane, row, state->total);
    bool exact = hp_type_is_opaque(ours.type) || hp_type_is_opaque(theirs.type);
    double sum = 0, squares = 0;
    for (int64_t x = 0; x < ours.count; x++) {
        double difference = exact ? exact_difference(state, &ours, &theirs, x)
                                  : scaled_difference(state, &ours, &theirs, x);
        if (difference == 0)
            continue;
        sum += difference;
        squares += difference * difference;
        result->differing += difference > result->tolerance;
        if (difference >= state->largest)
            note_largest(state, difference, plane, row, x);
        if (result->wants_map)
            hp_heat_map_mark(&result->map, x, row % view->tensor.shape.h, difference);
    }
    result->sum += sum;
    result->squares += squares;
}

static bool measure_rows(void *context, const hp_view *view, hp_range rows, hp_error *error)
{
    measurer *state = context;
    hp_reader *reader = &state->other->reader;
    if (!state->other_is_whole) {
        int64_t count = rows.end - rows.first;
        if (count > state->other_rows.capacity &&
            !hp_view_alloc(&state->other_rows, &reader->tensor, count, reader->arena, error))
            return false;
        state->other_rows = hp_view_at(&state->other_rows, rows.first);
        state->other_failed = !reader->read(reader, &state->other_rows, rows, error);
        if (state->other_failed)
            return false;
    }
    for (int64_t row = rows.first; row < rows.end; row++)
        for (int64_t plane = 0; plane < view->tensor.shape.c * view->tensor.shape.d; plane++)
            measure_row(state, view, &state->other_rows, plane, row);
    return true;
}

/* Two kinds of integers meet as 16-bit ones, where a level's difference is exact: 1/255 is then a
 * tolerance of one level. Beside floats, integers become what any step would load. */
static void choose_scales(measurer *state)
{
    const hp_chain *chains[2] = {&state->streamed->chain, &state->other->chain};
    float ranges[2];
    for (int i = 0; i < 2; i++)
        ranges[i] = hp_chain_range(chains[i], chains[i]->tensor.type);
    bool integers = ranges[0] > 1 && ranges[1] > 1;
    state->unit = integers ? hp_type_max(HP_U16) : 1;
    for (int i = 0; i < 2; i++)
        state->scales[i] =
            integers ? (scaling){(float)state->unit / ranges[i], 1} : (scaling){1, ranges[i]};
}

static hp_dims index_in(const hp_dims *dims, int64_t index, int64_t picture)
{
    int first = picture >= 0;
    hp_dims at = {.rank = first + dims->rank, .size = {picture}};
    for (int axis = dims->rank - 1; axis >= 0; axis--) {
        at.size[first + axis] = index % dims->size[axis];
        index /= dims->size[axis];
    }
    return at;
}

/* Whether its rows can be read at will, and are the result's. */
static bool is_plain_array(const hp_job *job)
{
    return !job->reader.format->image && !job->reader.ordered &&
           job->recipe->channels == HP_CHANNELS_KEEP;
}

bool hp_differences_add(hp_differences *differences, hp_job *const jobs[2], int64_t picture,
                        int *culprit)
{
    int other = is_plain_array(jobs[1]);
    measurer state = {.result = differences,
                      .first = jobs[0],
                      .streamed = jobs[!other],
                      .other = jobs[other],
                      .other_is_whole = !is_plain_array(jobs[other]),
                      .total = hp_dims_count(&jobs[0]->dims)};
    choose_scales(&state);
    *culprit = other;
    if (state.other_is_whole && !hp_job_run_whole(state.other, NULL, &state.other_rows))
        return false;

    hp_job *job = state.streamed;
    hp_shape shape = job->chain.tensor.shape;
    hp_row_consumer consumer = {measure_rows, &state};
    if ((differences->wants_map &&
         !hp_heat_map_cover(&differences->map, shape.w, shape.h, &job->error)) ||
        !hp_job_drain(job, &consumer, state.other->reader.least_rows)) {
        *culprit = state.other_failed ? other : !other;
        jobs[*culprit]->error = job->error;
        return false;
    }
    hp_reader_report(&state.other->reader, &state.other->warnings);
    differences->samples += state.total;
    differences->wide_levels |=
        jobs[0]->chain.tensor.type == HP_U16 || jobs[1]->chain.tensor.type == HP_U16;
    if (state.largest > differences->largest) {
        differences->largest = state.largest;
        differences->largest_at = index_in(&jobs[0]->dims, state.largest_index, picture);
    }
    return true;
}
