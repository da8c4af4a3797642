/* The kernels that cut pictures into tiles, and join them again. */
#include "cuda/samples.cuh"

#include "plan/stitch_math.h"

struct tile_job {
    hp_gpu_tensor in, out;
    hp_tile_plan plan;
    patch_grid grid;
};

/* The same channel and slice as `at`, in another item. */
template <class Index>
HP_DEVICE Index plane_of(const hp_gpu_tensor &tensor, int64_t item, const place<Index> &at)
{
    return ((Index)item * (Index)tensor.c + at.c) * (Index)tensor.d + at.z;
}

template <class Variant> HP_KERNEL tile(tile_job job, int64_t first_block)
{
    using Index = typename Variant::index;
    constexpr int lanes = Variant::lanes;
    const hp_tiling *tiling = job.plan.tiling;
    hp_type type = Variant::in(job.in);
    place<Index> at = find_patch(job.grid, thread_number<Index>(first_block));
    if (at.n >= (Index)job.out.n)
        return;
    hp_tile_place own = hp_tiling_place(tiling, at.n);
    Index y = hp_tiling_start(&tiling[HP_AXIS_H], own.index[HP_AXIS_H]) + at.y;
    Index start = row_start(job.in, plane_of(job.in, own.picture, at), y) +
                  hp_tiling_start(&tiling[HP_AXIS_W], own.index[HP_AXIS_W]);
    uint32_t bits[lanes];
    HP_UNROLL
    for (int i = 0; i < lanes; i++)
        bits[i] = load_one(type, job.in.data, start + lesser(at.x + i, job.out.w - 1));
    store_bits(type, job.out.data, row_start(job.out, at.plane, at.y) + at.x, bits);
}

void hp_launch_tile(const hp_gpu_call *call)
{
    tile_job job = {call->in, call->out, call->plan->tile};
    with_variant<>(call, [&](auto variant) {
        launch_on_patches(call, tile<decltype(variant)>, job, variant.lanes, 1);
    });
}

struct stitch_job {
    hp_gpu_tensor in, out;
    hp_stitch_plan plan;
    patch_grid grid;
};

/* A thread makes one sample, since its neighbours may lie in other tiles. */
template <class Variant> HP_KERNEL stitch(stitch_job job, int64_t first_block)
{
    using Index = typename Variant::index;
    const hp_stitch_plan &plan = job.plan;
    const hp_tiling *across = &plan.tiling[HP_AXIS_W], *down = &plan.tiling[HP_AXIS_H];
    hp_type from = Variant::in(job.in), to = Variant::out(job.out);
    place<Index> at = find_patch(job.grid, thread_number<Index>(first_block));
    if (at.n >= (Index)job.out.n)
        return;
    hp_range columns = hp_stitch_sources(&plan, HP_AXIS_W, (int32_t)at.x);
    hp_range rows = hp_stitch_sources(&plan, HP_AXIS_H, (int32_t)at.y);
    uint32_t bits = 0;
    float mean = 0;
    for (int32_t row = (int32_t)rows.first; row < rows.end; row++) {
        for (int32_t column = (int32_t)columns.first; column < columns.end; column++) {
            Index x = at.x - hp_tiling_start(across, column), y = at.y - hp_tiling_start(down, row);
            int64_t item = hp_tiling_item(plan.tiling, {at.n, {column, row}});
            bits =
                load_one(from, job.in.data, row_start(job.in, plane_of(job.in, item, at), y) + x);
            if (!plan.blends)
                continue;
            hp_stitch_weights weights = {
                {__ldg(plan.weight[HP_AXIS_W] + x), __ldg(plan.weight[HP_AXIS_H] + y)},
                {__ldg(plan.before[HP_AXIS_W] + ((Index)column * across->size + x)),
                 __ldg(plan.before[HP_AXIS_H] + ((Index)row * down->size + y))},
                __ldg(plan.total + at.x)};
            mean = hp_stitch_add(mean, value_of(from, bits), weights);
        }
    }
    store_one(to, job.out.data, row_start(job.out, at.plane, at.y) + at.x,
              plan.blends ? bits_of(to, mean) : bits);
}

void hp_launch_stitch(const hp_gpu_call *call)
{
    const hp_stitch_plan &plan = call->plan->stitch;
    stitch_job job = {call->in, call->out, plan};
    for (int axis = HP_AXIS_W; axis <= HP_AXIS_H; axis++) {
        int64_t size = plan.tiling[axis].size;
        job.plan.weight[axis] = send_table(call, plan.weight[axis], size);
        job.plan.before[axis] = send_table(call, plan.before[axis], plan.tiling[axis].count * size);
    }
    job.plan.total = send_table(call, plan.total, call->out.w);
    with_variant<>(
        call, [&](auto variant) { launch_on_patches(call, stitch<decltype(variant)>, job, 1, 1); });
}
