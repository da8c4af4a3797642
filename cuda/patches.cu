/* The kernel that lays each patch out as a row. */
#include "cuda/samples.cuh"

struct patches_job {
    hp_gpu_tensor in, out;
    hp_patches_plan plan;
};

template <class Variant> HP_KERNEL patches(patches_job job, int64_t first_block)
{
    using Index = typename Variant::index;
    constexpr int lanes = Variant::lanes;
    hp_type type = Variant::in(job.in);
    place<Index> at = find_patch(job.out, thread_number<Index>(first_block), lanes, 1);
    if (at.n >= (Index)job.out.n)
        return;
    hp_corner corner = hp_patch_corner(&job.plan, job.in.w, at.y);
    uint32_t bits[lanes];
    HP_UNROLL
    for (int i = 0; i < lanes; i++) {
        Index rest = lesser(at.x + i, job.out.w - 1);
        Index x = (Index)corner.x + take_digit(rest, job.plan.size);
        Index y = (Index)corner.y + take_digit(rest, job.plan.size);
        take_digit(rest, job.plan.repeat);
        Index plane = at.n * (Index)job.in.c + rest * (Index)job.out.c + at.c;
        bits[i] = load_one(type, job.in.data, row_start(job.in, plane, y) + x);
    }
    store_bits(type, job.out.data, row_start(job.out, at.plane, at.y) + at.x, bits);
}

void hp_launch_patches(const hp_gpu_call *call)
{
    patches_job job = {call->in, call->out, call->plan->patches};
    with_variant<>(call, [&](auto variant) {
        launch(call, patches<decltype(variant)>, job, patch_blocks(call->out, variant.lanes, 1));
    });
}
