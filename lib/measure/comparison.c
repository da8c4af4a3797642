#include "measure/comparison.h"

#include <math.h>

#include "codecs/array/array_read.h"
#include "core/samples.h"

/* A sample is taken as value * factor / divisor, in fp32. */
typedef struct {
    float factor, divisor;
} scaling;

typedef struct {
    hp_comparison *result;
    hp_job *streamed, *other;
    hp_view other_rows;
    bool other_is_whole;
    scaling scales[2]; /* of those two */
    double unit;       /* the difference of scaled samples that stands for 1 */
    int64_t total;

    double sum, squares;
    int64_t max_index; /* in the first file's array */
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
    hp_comparison *result = state->result;
    int64_t index = array_index(&result->jobs[0].chain.tensor, plane, row, x);
    if (difference > result->max_abs || index < state->max_index)
        state->max_index = index;
    result->max_abs = difference;
}

#define DIFFERENCE(a, b)                                                                           \
    ((a) == (b) || (isnan(a) && isnan(b)) ? 0                                                      \
     : isnan(a) || isnan(b)               ? INFINITY                                               \
                                          : fabs((double)((a) - (b))))

static double exact_difference(const hp_samples *ours, const hp_samples *theirs, int64_t x)
{
    long double a = hp_samples_exact(ours, x), b = hp_samples_exact(theirs, x);
    return DIFFERENCE(a, b);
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
    hp_comparison *result = state->result;
    hp_samples ours = hp_samples_of(view, plane, row, state->total);
    hp_samples theirs = hp_samples_of(other, plane, row, state->total);
    bool exact = hp_type_is_opaque(ours.type) || hp_type_is_opaque(theirs.type);
    double sum = 0, squares = 0;
    for (int64_t x = 0; x < ours.count; x++) {
        double difference = exact ? exact_difference(&ours, &theirs, x)
                                  : scaled_difference(state, &ours, &theirs, x);
        if (difference == 0)
            continue;
        sum += difference;
        squares += difference * difference;
        result->differing += difference > result->tolerance;
        if (difference >= result->max_abs)
            note_largest(state, difference, plane, row, x);
        if (result->wants_map)
            hp_heat_map_mark(&result->map, x, row % view->tensor.shape.h, difference);
    }
    state->sum += sum;
    state->squares += squares;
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
        if (!reader->read(reader, &state->other_rows, rows, error)) {
            state->result->culprit = (int)(state->other - state->result->jobs);
            return false;
        }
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

/* Returns the job of `file`, and blames that file for whatever fails next. */
static hp_job *turn_to(hp_comparison *comparison, int file)
{
    comparison->culprit = file;
    comparison->error = &comparison->jobs[file].error;
    return &comparison->jobs[file];
}

static double peak(const hp_comparison *comparison)
{
    bool wide = comparison->jobs[0].chain.tensor.type == HP_U16 ||
                comparison->jobs[1].chain.tensor.type == HP_U16;
    return comparison->recipes[0].unscaled ? hp_type_max(wide ? HP_U16 : HP_U8) : 1;
}

static void conclude(const measurer *state)
{
    hp_comparison *result = state->result;
    double count = (double)hp_max(state->total, 1);
    result->mean_abs = state->sum / count;
    result->psnr = 20 * log10(peak(result)) - 10 * log10(state->squares / count);
    result->max_at = result->jobs[0].dims;
    int64_t rest = state->max_index;
    for (int axis = result->max_at.rank - 1; axis >= 0 && state->total; axis--) {
        int64_t size = result->max_at.size[axis];
        result->max_at.size[axis] = rest % size;
        rest /= size;
    }
}

/* Whether its rows can be read at will, and are the result's. */
static bool is_plain_array(const hp_job *job)
{
    return !job->reader.format->image && !job->reader.ordered &&
           job->recipe->channels == HP_CHANNELS_KEEP;
}

static bool measure(hp_comparison *comparison)
{
    int other = is_plain_array(&comparison->jobs[1]);
    measurer state = {.result = comparison,
                      .streamed = &comparison->jobs[!other],
                      .other = &comparison->jobs[other],
                      .other_is_whole = !is_plain_array(&comparison->jobs[other]),
                      .total = hp_dims_count(&comparison->jobs[0].dims)};
    choose_scales(&state);
    if (state.other_is_whole &&
        !hp_job_run_whole(turn_to(comparison, other), NULL, &state.other_rows))
        return false;

    hp_job *job = turn_to(comparison, !other);
    hp_shape shape = job->chain.tensor.shape;
    hp_row_consumer consumer = {measure_rows, &state};
    if ((comparison->wants_map &&
         !hp_heat_map_start(&comparison->map, shape.w, shape.h, &job->arena, &job->error)) ||
        !hp_job_drain(job, &consumer, state.other->reader.least_rows))
        return false;
    hp_reader_report(&state.other->reader, &state.other->warnings);
    conclude(&state);
    return true;
}

/* Two arrays must agree in rank too. An image has none of its own: a gray one matches (H, W). */
static bool have_same_shape(const hp_job jobs[2], bool images)
{
    hp_dims dims[2];
    for (int i = 0; i < 2; i++)
        dims[i] = images ? hp_dims_from_shape(jobs[i].chain.tensor.shape, 5, false) : jobs[i].dims;
    return hp_dims_equal(&dims[0], &dims[1]);
}

bool hp_comparison_run(hp_comparison *comparison, const hp_recipe *recipe,
                       const hp_source sources[2])
{
    bool images = false;
    for (int i = 0; i < 2; i++) {
        hp_job *job = turn_to(comparison, comparison->opened++);
        comparison->recipes[i] = *recipe;
        comparison->recipes[i].format = &hp_npy_codec;
        if (!hp_job_open(job, &comparison->recipes[i], sources[i]))
            return false;
        images |= job->reader.format->image;
    }
    for (int i = 0; i < 2; i++) {
        hp_job *job = turn_to(comparison, i);
        if (((images || comparison->wants_map) &&
             !hp_reader_unflatten(&job->reader, &job->error)) ||
            !hp_job_plan_as_stored(job, &comparison->recipes[i]))
            return false;
    }
    comparison->same_shape = have_same_shape(comparison->jobs, images);
    return !comparison->same_shape || measure(comparison);
}

void hp_comparison_close(hp_comparison *comparison)
{
    for (int i = 0; i < comparison->opened; i++)
        hp_job_close(&comparison->jobs[i]);
}
