/* The kernels that change the layout of images with three or four channels. A thread takes a few
 * pixels, which are a vector in each plane and as many vectors in a row of the interleaved tensor,
 * so it rearranges them in its registers. */
#include "cuda/convert.cuh"

struct pixels_job {
    hp_gpu_tensor in, out;
    hp_convert_plan plan;
    unsigned long long *tally;
    int64_t width;   /* of the output, in pixels */
    patch_grid grid; /* of one channel */
};

/* Where each of a thread's vectors starts, and how many of its samples lie inside the width. */
template <int Channels, class Index> struct vectors {
    Index start[Channels];
    int real[Channels];
};

/* For `pixels` pixels from (x, y), in the item and slice of `at`. An interleaved vector that has
 * none of them is placed on the first, where it can be loaded. */
template <int Channels, int Lanes, bool Interleaved, class Index>
HP_DEVICE vectors<Channels, Index> find_vectors(const hp_gpu_tensor &tensor, const place<Index> &at,
                                                Index x, Index y, int pixels)
{
    vectors<Channels, Index> found;
    HP_UNROLL
    for (int v = 0; v < Channels; v++) {
        if constexpr (Interleaved) {
            int skipped = v * Lanes < pixels * Channels ? v * Lanes : 0;
            found.start[v] = row_start(tensor, at.plane, y) + x * Channels + skipped;
            found.real[v] = lesser(pixels * Channels - skipped, Lanes);
        } else {
            Index plane = (at.n * Channels + v) * (Index)tensor.d + at.z;
            found.start[v] = row_start(tensor, plane, y) + x;
            found.real[v] = pixels;
        }
    }
    return found;
}

template <class Variant, int Channels, bool Interleaves>
HP_KERNEL rearrange(pixels_job job, int64_t first_block)
{
    using Index = typename Variant::index;
    constexpr int lanes = Variant::lanes;
    hp_type from = Variant::in(job.in), to = Variant::out(job.out);
    place<Index> at = find_patch(job.grid, thread_number<Index>(first_block));
    if (at.n >= (Index)job.out.n)
        return;
    int pixels = (int)lesser((Index)job.width - at.x, lanes), overflows = 0;
    auto in = find_vectors<Channels, lanes, !Interleaves>(job.in, at, at.x + (Index)job.plan.x,
                                                          at.y + (Index)job.plan.y, pixels);
    hp_convert_plan plan = job.plan;
    plan.clip = false; /* as it is; a constant spares a branch for each sample */
    uint32_t given[Channels][lanes], made[Channels][lanes];
    bool aligned = job.plan.x * (Interleaves ? 1 : Channels) % lanes == 0;
    load_runs(from, job.in.data, aligned, in.start, in.real, given);
    HP_UNROLL
    for (int c = 0; c < Channels; c++) {
        HP_UNROLL
        for (int i = 0; i < lanes; i++) {
            int v = (i * Channels + c) / lanes, lane = (i * Channels + c) % lanes;
            (Interleaves ? made[v][lane] : made[c][i]) = convert_sample(
                plan, from, to, Interleaves ? given[c][i] : given[v][lane], i < pixels, overflows);
        }
    }
    auto out = find_vectors<Channels, lanes, Interleaves>(job.out, at, at.x, at.y, pixels);
    HP_UNROLL
    for (int v = 0; v < Channels; v++)
        if (!Interleaves || v * lanes < pixels * Channels)
            store_bits(to, job.out.data, out.start[v], made[v]);
    if (overflows)
        atomicAdd(job.tally, (unsigned long long)overflows);
}

template <bool Interleaves, class... Typed> static bool launch_typed(const hp_gpu_call *call)
{
    const hp_plan *plan = call->plan;
    int64_t channels = plan->out.shape.c;
    hp_gpu_tensor one_channel = call->out;
    one_channel.c = 1;
    one_channel.w = plan->out.shape.w;
    pixels_job job = {call->in, call->out, plan->convert, call->tally, one_channel.w};
    bool launched = false;
    with_variant<Typed...>(call, [&](auto variant) {
        using Variant = decltype(variant);
        if constexpr (Variant::has_types) {
            job.grid = cut_into_patches(one_channel, Variant::lanes, 1);
            launch(call,
                   channels == 3 ? rearrange<Variant, 3, Interleaves>
                                 : rearrange<Variant, 4, Interleaves>,
                   job, hp_div_up(job.grid.count, BLOCK));
            launched = true;
        }
    });
    return launched;
}

bool hp_launch_pixels(const hp_gpu_call *call)
{
    using bytes = typed<HP_U8, HP_U8>;
    const hp_tensor &out = call->plan->out;
    if ((out.shape.c != 3 && out.shape.c != 4) || call->plan->convert.clip)
        return false;
    if (!out.interleaved)
        return launch_typed<false, bytes, singles, halves>(call);
    return launch_typed<true, bytes, singles, halves, typed<HP_F32, HP_U8>, typed<HP_F16, HP_U8>>(
        call);
}
