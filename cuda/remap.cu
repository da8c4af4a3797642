/* The kernel that moves samples by index tables: pad, nearest resizing, flips, channel orders. */
#include "cuda/samples.cuh"

struct remap_job {
    hp_gpu_tensor in, out;
    hp_remap_plan plan; /* its columns' table is as long as a padded row */
    patch_grid grid;
};

constexpr int ROWS = 4; /* a thread reads its columns' indices once for all of them */

template <class Variant> HP_KERNEL remap(remap_job job, int64_t first_block)
{
    using Index = typename Variant::index;
    constexpr int lanes = Variant::lanes;
    hp_type type = Variant::in(job.in);
    place<Index> at = find_patch(job.grid, thread_number<Index>(first_block));
    if (at.n >= (Index)job.out.n)
        return;
    int32_t channel = __ldg(job.plan.index[HP_AXIS_C] + at.c);
    int32_t slice = __ldg(job.plan.index[HP_AXIS_D] + at.z);
    bool in_plane = channel != HP_OUTSIDE && slice != HP_OUTSIDE;
    Index plane = in_plane ? (at.n * (Index)job.in.c + channel) * (Index)job.in.d + slice : 0;
    uint32_t constant = __ldg(job.plan.constant + at.c), column[lanes], bits[ROWS][lanes];
    load_packed<uint32_t, lanes>(
        reinterpret_cast<const uint32_t *>(job.plan.index[HP_AXIS_W]) + at.x, column);
    bool straight = column[0] % lanes == 0;
    HP_UNROLL
    for (int i = 1; i < lanes; i++)
        straight &= column[i] == column[0] + i;

    /* Rows outside are loaded from the first and then dropped: with no branch between them, all
     * the loads are in flight at once. */
    Index start[ROWS];
    bool inside[ROWS];
    HP_UNROLL
    for (int r = 0; r < ROWS; r++) {
        int32_t row = __ldg(job.plan.index[HP_AXIS_H] + lesser(at.y + r, job.out.h - 1));
        inside[r] = in_plane && row != HP_OUTSIDE;
        start[r] = inside[r] ? row_start(job.in, plane, (Index)row) : 0;
    }
    if (straight) {
        HP_UNROLL
        for (int r = 0; r < ROWS; r++)
            load_bits(type, job.in.data, start[r] + (Index)column[0], bits[r]);
    } else {
        HP_UNROLL
        for (int r = 0; r < ROWS; r++) {
            HP_UNROLL
            for (int i = 0; i < lanes; i++)
                bits[r][i] = (int32_t)column[i] == HP_OUTSIDE
                                 ? constant
                                 : load_one(type, job.in.data, start[r] + (Index)column[i]);
        }
    }
    HP_UNROLL
    for (int r = 0; r < ROWS; r++) {
        HP_UNROLL
        for (int i = 0; i < lanes; i++)
            bits[r][i] = inside[r] ? bits[r][i] : constant;
        if (at.y + r < (Index)job.out.h)
            store_bits(type, job.out.data, row_start(job.out, at.plane, at.y + r) + at.x, bits[r]);
    }
}

void hp_launch_remap(const hp_gpu_call *call)
{
    const hp_remap_plan &plan = call->plan->remap;
    const hp_gpu_tensor &out = call->out;
    remap_job job = {call->in, out, {}};
    job.plan.index[HP_AXIS_W] = make_table<int32_t>(call, out.pitch, [&](int32_t *columns) {
        for (int64_t x = 0; x < out.pitch; x++)
            columns[x] = x < out.w ? plan.index[HP_AXIS_W][x] : (int32_t)HP_OUTSIDE;
    });
    job.plan.index[HP_AXIS_H] = send_table(call, plan.index[HP_AXIS_H], out.h);
    job.plan.index[HP_AXIS_D] = send_table(call, plan.index[HP_AXIS_D], out.d);
    job.plan.index[HP_AXIS_C] = send_table(call, plan.index[HP_AXIS_C], out.c);
    job.plan.constant = send_table(call, plan.constant, out.c);
    with_variant<singles, halves>(call, [&](auto variant) {
        launch_on_patches(call, remap<decltype(variant)>, job, variant.lanes, ROWS);
    });
}
