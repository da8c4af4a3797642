/* The kernels that move samples between a caller's array, of any strides and type, and the padded
 * rows that all other kernels work on. */
#include "cuda/samples.cuh"

extern "C" {
#include "plan/opaque.h"
}

constexpr int ROWS = 4;       /* that a thread takes, in one column */
constexpr int MOST_AXES = 40; /* when merged, each has two samples or more */
static_assert(HP_MAX_SAMPLES == int64_t{1} << MOST_AXES);

struct strided_job {
    hp_gpu_tensor out; /* the rows, whichever way the samples go */
    patch_grid grid;
    /* A sample's number in C order is the sum of its place times these. Where the array is cut into
     * parts, those are the low bits of the channel. */
    int64_t step[HP_AXES], total;
    int part_bits;

    uint8_t *data;
    hp_type stored;
    bool by_value, to_odd, to_half;
    unsigned long long *tally;
    int axes;
    radix size[MOST_AXES];
    int64_t stride[MOST_AXES];
};

/* Where a thread's sample in row `y` lies in the array, or NULL if that ends before it. */
template <class Index>
HP_DEVICE uint8_t *find_sample(const strided_job &job, const place<Index> &at, Index y)
{
    const int64_t *step = job.step;
    Index number =
        at.n * (Index)step[HP_AXIS_N] + (at.c >> job.part_bits) * (Index)step[HP_AXIS_C] +
        at.z * (Index)step[HP_AXIS_D] + y * (Index)step[HP_AXIS_H] + at.x * (Index)step[HP_AXIS_W];
    if (number >= (Index)job.total)
        return nullptr;
    int64_t offset = (at.c & ((1 << job.part_bits) - 1)) * (int64_t)sizeof(uint16_t);
    for (int axis = 0; axis < job.axes - 1; axis++)
        offset += take_digit(number, job.size[axis]) * job.stride[axis];
    return job.data + (offset + number * job.stride[job.axes - 1]);
}

template <class Sample> HP_DEVICE Sample load_as(const uint8_t *sample)
{
    return __ldg(reinterpret_cast<const Sample *>(sample));
}

/* What hp_decode_opaque does, for one sample. */
static HP_DEVICE float load_by_value(const strided_job &job, const uint8_t *sample, int &lost)
{
    hp_type type = job.stored;
    if (type == HP_BOOL)
        return load_as<uint8_t>(sample) != 0;
    if (type == HP_F64) {
        double value = load_as<double>(sample);
        float nearest = (float)value;
        if (job.to_odd) {
            uint32_t bits = hp_float_bits(nearest) - (fabs((double)nearest) > fabs(value));
            nearest = hp_float_from_bits(bits | (nearest != value));
        }
        lost += isfinite(value) && isinf(nearest);
        return nearest;
    }
    int64_t value = type == HP_I8    ? load_as<int8_t>(sample)
                    : type == HP_I16 ? load_as<int16_t>(sample)
                    : type == HP_I32 ? load_as<int32_t>(sample)
                    : type == HP_U32 ? load_as<uint32_t>(sample)
                                     : load_as<int64_t>(sample);
    bool negative = value < 0 && type != HP_U64;
    uint64_t size = negative ? 0 - (uint64_t)value : (uint64_t)value;
    float rounded = (float)size;
    float kept = job.to_half ? value_of(HP_F16, bits_of(HP_F16, rounded)) : rounded;
    lost += kept >= 0x1p64f || (uint64_t)kept != size;
    return negative ? -rounded : rounded;
}

template <class Variant> HP_KERNEL gather(strided_job job, int64_t first_block)
{
    using Index = typename Variant::index;
    place<Index> at = find_patch(job.grid, thread_number<Index>(first_block));
    if (at.n >= (Index)job.out.n)
        return;
    uint32_t bits[ROWS];
    int lost = 0;
    HP_UNROLL
    for (int r = 0; r < ROWS; r++) {
        const uint8_t *sample =
            at.y + r < (Index)job.out.h ? find_sample(job, at, at.y + r) : nullptr;
        bits[r] = !sample        ? 0
                  : job.by_value ? hp_float_bits(load_by_value(job, sample, lost))
                                 : load_one(job.out.type, sample, 0);
    }
    HP_UNROLL
    for (int r = 0; r < ROWS; r++)
        if (at.y + r < (Index)job.out.h)
            store_one(job.out.type, job.out.data, row_start(job.out, at.plane, at.y + r) + at.x,
                      bits[r]);
    if (lost)
        atomicAdd(job.tally, (unsigned long long)lost);
}

template <class Variant> HP_KERNEL scatter(strided_job job, int64_t first_block)
{
    using Index = typename Variant::index;
    place<Index> at = find_patch(job.grid, thread_number<Index>(first_block));
    if (at.n >= (Index)job.out.n)
        return;
    uint32_t bits[ROWS];
    HP_UNROLL
    for (int r = 0; r < ROWS; r++)
        bits[r] = load_one(job.out.type, job.out.data,
                           row_start(job.out, at.plane, lesser(at.y + r, job.out.h - 1)) + at.x);
    HP_UNROLL
    for (int r = 0; r < ROWS; r++) {
        uint8_t *sample = at.y + r < (Index)job.out.h ? find_sample(job, at, at.y + r) : nullptr;
        if (sample)
            store_one(job.out.type, sample, 0, bits[r]);
    }
}

static strided_job job_for(const hp_gpu_tensor &rows, const hp_gpu_data *given)
{
    const hp_strided *array = given->array;
    strided_job job = {rows};
    int parts = hp_opaque_parts(given->tensor.type);
    job.part_bits = parts / 2; /* of 1, 2 or 4 */
    /* The parts are planar, whatever the array is. */
    bool spread = given->tensor.interleaved && hp_type_is_opaque(given->tensor.type);
    int64_t channels = rows.c / parts, pixel = spread ? channels : 1;
    job.step[HP_AXIS_W] = pixel;
    job.step[HP_AXIS_H] = pixel * rows.w;
    job.step[HP_AXIS_D] = pixel * rows.w * rows.h;
    job.step[HP_AXIS_C] = spread ? 1 : rows.w * rows.h * rows.d;
    job.step[HP_AXIS_N] = channels * rows.w * rows.h * rows.d;
    job.total = hp_dims_count(&array->dims);

    job.data = array->data;
    job.stored = array->type;
    job.by_value = array->type != given->tensor.type;
    if (job.total == 0)
        return job;
    hp_merged_axes axes;
    hp_strided_merge(array, &axes);
    for (; job.axes < axes.count; job.axes++) {
        job.size[job.axes] = radix_of(axes.size[job.axes]);
        job.stride[job.axes] = axes.stride[job.axes];
    }
    return job;
}

void hp_launch_gather(const hp_gpu_call *call, const hp_gpu_work *work)
{
    strided_job job = job_for(call->out, &work->input);
    job.to_odd = work->to_odd;
    job.to_half = work->to_half;
    job.tally = call->tally;
    with_variant<>(call, [&](auto variant) {
        launch_on_patches(call, gather<decltype(variant)>, job, 1, ROWS);
    });
}

void hp_launch_scatter(const hp_gpu_call *call, const hp_gpu_data *to)
{
    with_variant<>(call, [&](auto variant) {
        launch_on_patches(call, scatter<decltype(variant)>, job_for(call->in, to), 1, ROWS);
    });
}
