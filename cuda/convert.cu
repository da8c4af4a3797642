/* The kernel that changes a tensor's type and keeps its layout. */
#include "cuda/convert.cuh"

struct rows_job {
    hp_gpu_tensor in, out;
    hp_convert_plan plan; /* its x counts samples, not pixels */
    unsigned long long *tally;
    patch_grid grid;
};

constexpr int ROWS = 4; /* a thread loads them all before it stores, to keep memory busy */

template <class Variant> HP_KERNEL convert_rows(rows_job job, int64_t first_block)
{
    using Index = typename Variant::index;
    constexpr int lanes = Variant::lanes;
    hp_type from = Variant::in(job.in), to = Variant::out(job.out);
    place<Index> at = find_patch(job.grid, thread_number<Index>(first_block));
    if (at.n >= (Index)job.out.n)
        return;
    int real[ROWS], overflows = 0;
    uint32_t bits[ROWS][lanes];
    Index start[ROWS];
    HP_UNROLL
    for (int r = 0; r < ROWS; r++) {
        Index y = lesser(at.y + r, job.out.h - 1) + (Index)job.plan.y;
        start[r] = row_start(job.in, at.plane, y) + (Index)job.plan.x + at.x;
        real[r] = (int)lesser((Index)job.out.w - at.x, lanes);
    }
    load_runs(from, job.in.data, job.plan.x % lanes == 0, start, real, bits);
    HP_UNROLL
    for (int r = 0; r < ROWS; r++) {
        if (at.y + r >= (Index)job.out.h)
            break;
        HP_UNROLL
        for (int i = 0; i < lanes; i++)
            bits[r][i] = convert_sample(job.plan, from, to, bits[r][i], i < real[r], overflows);
        store_bits(to, job.out.data, row_start(job.out, at.plane, at.y + r) + at.x, bits[r]);
    }
    if (overflows)
        atomicAdd(job.tally, (unsigned long long)overflows);
}

void hp_launch_convert(const hp_gpu_call *call)
{
    const hp_plan *plan = call->plan;
    if (plan->in.interleaved != plan->out.interleaved) {
        if (!hp_launch_pixels(call))
            hp_launch_layout(call);
        return;
    }
    rows_job job = {call->in, call->out, plan->convert, call->tally};
    job.plan.x *= plan->in.interleaved ? plan->in.shape.c : 1;
    with_variant<typed<HP_F32, HP_F16>, typed<HP_F16, HP_F32>>(call, [&](auto variant) {
        launch_on_patches(call, convert_rows<decltype(variant)>, job, variant.lanes, ROWS);
    });
}

cudaError_t hp_launch_probe(void)
{
    cudaFuncAttributes attributes;
    return cudaFuncGetAttributes(&attributes, convert_rows<untyped<int32_t>>);
}
