/* The kernel that lays each patch out as a row. */
#include "cuda/samples.cuh"

struct patches_job {
    hp_gpu_tensor in, out;
    hp_patches_plan plan;
    radix size, repeat; /* the plan's */
    radix depth;        /* the samples of a pixel that lie side by side in a row */
    patch_grid grid;
};

template <class Variant> HP_KERNEL patches(patches_job job, int64_t first_block)
{
    using Index = typename Variant::index;
    constexpr int lanes = Variant::lanes;
    hp_type type = Variant::in(job.in);
    place<Index> at = find_patch(job.grid, thread_number<Index>(first_block));
    if (at.n >= (Index)job.out.n)
        return;
    hp_corner corner = hp_patch_corner(&job.plan, job.in.w, at.y);
    uint32_t bits[lanes];
    HP_UNROLL
    for (int i = 0; i < lanes; i++) {
        Index rest = lesser(at.x + i, job.out.w - 1);
        Index within = take_digit(rest, job.depth);
        Index x = (Index)corner.x + take_digit(rest, job.size);
        Index y = (Index)corner.y + take_digit(rest, job.size);
        rest += within; /* one of the two is 0 */
        take_digit(rest, job.repeat);
        Index plane = at.n * (Index)job.in.c + rest * (Index)job.out.c + at.c;
        bits[i] = load_one(type, job.in.data, row_start(job.in, plane, y) + x);
    }
    store_bits(type, job.out.data, row_start(job.out, at.plane, at.y) + at.x, bits);
}

void hp_launch_patches(const hp_gpu_call *call)
{
    const hp_patches_plan &plan = call->plan->patches;
    patches_job job = {call->in, call->out, plan, radix_of(plan.size), radix_of(plan.repeat)};
    job.depth = radix_of(plan.channels_last ? call->out.w / (plan.size * plan.size) : 1);
    with_variant<>(call, [&](auto variant) {
        launch_on_patches(call, patches<decltype(variant)>, job, variant.lanes, 1);
    });
}
