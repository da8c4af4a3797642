/* The kernels that work sample by sample: point plans and fill. */
#include "cuda/samples.cuh"

#include "plan/fill_math.h"
#include "plan/point_math.h"

struct point_job {
    hp_gpu_tensor in, out;
    hp_point_plan plan;
    unsigned long long *tally;
    patch_grid grid;
};

template <int Lanes, class Index>
HP_DEVICE void load_operand(const point_job &job, const place<Index> &at, float (&values)[Lanes])
{
    const int64_t *stride = job.plan.operand.stride;
    const float *row =
        job.plan.operand.data + (at.n * (Index)stride[HP_AXIS_N] + at.c * (Index)stride[HP_AXIS_C] +
                                 at.z * (Index)stride[HP_AXIS_D] + at.y * (Index)stride[HP_AXIS_H]);
    HP_UNROLL
    for (int i = 0; i < Lanes; i++)
        values[i] = i > 0 && stride[HP_AXIS_W] == 0
                        ? values[0]
                        : __ldg(row + lesser(at.x + i, job.out.w - 1) * (Index)stride[HP_AXIS_W]);
}

/* Calls `use` with the operation as a constant, so that it is chosen once for all lanes. */
template <int First, int Last, class Use> HP_DEVICE void with_op(hp_point_op op, Use use)
{
    if (First != HP_POINT_NORMALIZE && (First == Last || op == First)) /* it has its own kernel */
        use((hp_point_op)First);
    else if constexpr (First < Last)
        with_op<First + 1, Last>(op, use);
}

/* For the operations from First to Last. The rare ones, such as the long sRGB curves, are compiled
 * apart. */
template <class Variant, hp_point_op First, hp_point_op Last>
HP_KERNEL point(point_job job, int64_t first_block)
{
    using Index = typename Variant::index;
    constexpr int lanes = Variant::lanes;
    const hp_point_plan &plan = job.plan;
    hp_type from = Variant::in(job.in), to = Variant::out(job.out);
    place<Index> at = find_patch(job.grid, thread_number<Index>(first_block));
    if (at.n >= (Index)job.out.n)
        return;
    auto load_channel = [&](Index c, float(&values)[lanes]) {
        Index plane = (at.n * (Index)job.in.c + c) * (Index)job.in.d + at.z;
        load_values(from, job.in.data, row_start(job.in, plane, at.y) + at.x, values);
    };
    Index last = (Index)job.in.c - 1;
    float x[lanes], y[lanes];
    constexpr bool masks = Last >= HP_POINT_MASK;
    load_channel(masks ? (Index)hp_point_source(at.c, job.in.c) : at.c, x);
    if (!plan.alpha || at.c != last) {
        if (plan.operand.data)
            load_operand(job, at, y);
        else
            load_channel(masks ? (Index)hp_point_partner(plan.op, at.c, job.in.c) : last, y);
        float per_channel = plan.per_channel ? __ldg(plan.per_channel + at.c) : 1;
        auto apply = [&](hp_point_op op) {
            HP_UNROLL
            for (int i = 0; i < lanes; i++)
                x[i] = hp_point(op, x[i], y[i], per_channel, plan.low, plan.high);
        };
        with_op<First, Last>(plan.op, apply);
        if (hp_point_counts(plan.op, to))
            count_overflows<lanes>(job.tally, x, (int)lesser((Index)job.out.w - at.x, lanes));
    }
    store_values<lanes>(to, job.out.data, row_start(job.out, at.plane, at.y) + at.x, x);
}

constexpr int ROWS = 4; /* a thread loads them all before it stores, to keep memory busy */

/* Nearly every chain for a model has this operation, whose operand is a number per channel. */
template <class Variant> HP_KERNEL normalize(point_job job, int64_t first_block)
{
    using Index = typename Variant::index;
    constexpr int lanes = Variant::lanes;
    const hp_point_plan &plan = job.plan;
    hp_type from = Variant::in(job.in), to = Variant::out(job.out);
    place<Index> at = find_patch(job.grid, thread_number<Index>(first_block));
    if (at.n >= (Index)job.out.n)
        return;
    float x[ROWS][lanes];
    HP_UNROLL
    for (int r = 0; r < ROWS; r++)
        load_values(from, job.in.data,
                    row_start(job.in, at.plane, lesser(at.y + r, job.out.h - 1)) + at.x, x[r]);
    float mean = __ldg(plan.operand.data + at.c), divisor = __ldg(plan.per_channel + at.c);
    HP_UNROLL
    for (int r = 0; r < ROWS; r++) {
        if (at.y + r >= (Index)job.out.h)
            break;
        HP_UNROLL
        for (int i = 0; i < lanes; i++)
            x[r][i] = hp_point(HP_POINT_NORMALIZE, x[r][i], mean, divisor, plan.low, plan.high);
        if (hp_point_counts(HP_POINT_NORMALIZE, to))
            count_overflows<lanes>(job.tally, x[r], (int)lesser((Index)job.out.w - at.x, lanes));
        store_values<lanes>(to, job.out.data, row_start(job.out, at.plane, at.y + r) + at.x, x[r]);
    }
}

void hp_launch_point(const hp_gpu_call *call)
{
    const hp_point_plan &plan = call->plan->point;
    point_job job = {call->in, call->out, plan, call->tally};
    job.plan.operand.data = send_table(call, plan.operand.data, plan.operand.count);
    job.plan.per_channel = send_table(call, plan.per_channel, call->out.c);
    /* An operand broadcasts, so it is never larger than the input. */
    if (plan.op == HP_POINT_NORMALIZE)
        with_variant<singles, halves, typed<HP_U8, HP_F32>>(call, [&](auto variant) {
            launch_on_patches(call, normalize<decltype(variant)>, job, variant.lanes, ROWS);
        });
    else if (plan.op >= HP_POINT_TO_LINEAR)
        with_variant<>(call, [&](auto variant) {
            launch_on_patches(call, point<decltype(variant), HP_POINT_TO_LINEAR, HP_POINT_UNMASK>,
                              job, variant.lanes, 1);
        });
    else
        with_variant<singles, halves>(call, [&](auto variant) {
            launch_on_patches(call, point<decltype(variant), HP_POINT_ADD, HP_POINT_FLATTEN>, job,
                              variant.lanes, 1);
        });
}

struct fill_job {
    hp_gpu_tensor out;
    hp_fill_plan plan;
    patch_grid grid;
};

template <class Variant> HP_KERNEL fill(fill_job job, int64_t first_block)
{
    using Index = typename Variant::index;
    constexpr int lanes = Variant::lanes;
    place<Index> at = find_patch(job.grid, thread_number<Index>(first_block));
    if (at.n >= (Index)job.out.n)
        return;
    uint64_t index = (at.plane * (Index)job.out.h + at.y) * (Index)job.out.w + at.x;
    float values[lanes];
    HP_UNROLL
    for (int i = 0; i < lanes; i++, index++)
        values[i] = job.plan.constant
                        ? job.plan.start
                        : hp_fill_value(&job.plan, hp_fill_bits(job.plan.seed, (uint32_t)index,
                                                                (uint32_t)(index >> 32)));
    store_values<lanes>(Variant::out(job.out), job.out.data,
                        row_start(job.out, at.plane, at.y) + at.x, values);
}

void hp_launch_fill(const hp_gpu_call *call)
{
    fill_job job = {call->out, call->plan->fill};
    with_variant<>(call, [&](auto variant) {
        launch_on_patches(call, fill<decltype(variant)>, job, variant.lanes, 1);
    });
}
