/* The warp kernel. A thread works out one pixel's position and weights, and samples all channels
 * there. A block is a patch of pixels, whose taps are then near one another too. */
#include "cuda/samples.cuh"

#include "plan/warp_math.h"

constexpr int PATCH_HEIGHT = BLOCK / WARP;
constexpr int SHARING_ITEMS = 4; /* per thread, where a batch shares its positions */

struct warp_job {
    hp_gpu_tensor in, out;
    hp_warp_plan plan;
    int64_t items; /* per thread */
    unsigned long long *tally;
    radix channels;
    patch_grid grid; /* of one channel, with an item for each `items` of the output */
};

/* Where one pixel samples. */
template <int Taps, int Axes> struct window {
    int32_t first[Axes];
    float weight[Axes][4];
    bool invalid, missing, inside;
};

template <class Index, int Taps, int Axes, bool Lens>
HP_DEVICE window<Taps, Axes> find_window(const warp_job &job, Index item, const int32_t (&pixel)[3])
{
    const hp_warp_plan &plan = job.plan;
    const int32_t size[3] = {(int32_t)job.in.w, (int32_t)job.in.h, (int32_t)job.in.d};
    window<Taps, Axes> found = {{}, {}, false, false, true};
    int32_t whole[Axes];
    float part[Axes];
    if constexpr (Lens) {
        HP_UNROLL
        for (int axis = 0; axis < 2; axis++)
            hp_position_split(hp_position_distorted(&plan.lens, axis, pixel[0], pixel[1]),
                              Taps == 1, &whole[axis], &part[axis]);
    } else if (Axes == 3 || plan.field.data) {
        float field[Axes];
        const int64_t *stride = plan.field.stride;
        Index at = item * (Index)stride[HP_AXIS_N];
        HP_UNROLL
        for (int axis = 0; axis < Axes; axis++)
            at += pixel[axis] * (Index)stride[axis];
        HP_UNROLL
        for (int axis = 0; axis < Axes; axis++)
            field[axis] = __ldg(plan.field.data + (at + axis * (Index)stride[HP_AXIS_C]));
        HP_UNROLL
        for (int axis = 0; axis < Axes; axis++) {
            float offset = plan.relative ? (float)pixel[axis] : plan.offset[axis];
            if (!hp_position_near(field[axis], plan.scale[axis], offset, Taps == 1, &whole[axis],
                                  &part[axis]))
                hp_position_far(field[axis], plan.scale[axis], offset, plan.relative, Taps == 1,
                                &whole[axis], &part[axis]);
        }
    } else {
        HP_UNROLL
        for (int axis = 0; axis < 2; axis++) {
            double position = hp_position_mapped(plan.matrix, axis, pixel[0], pixel[1]);
            if (plan.projective)
                position /= hp_position_mapped(plan.matrix, 2, pixel[0], pixel[1]);
            hp_position_split(position, Taps == 1, &whole[axis], &part[axis]);
        }
    }
    HP_UNROLL
    for (int axis = 0; axis < Axes; axis++) {
        int32_t first = found.first[axis] = whole[axis] - hp_warp_reach(Taps);
        hp_warp_weights(Taps, part[axis], found.weight[axis]);
        found.invalid |= whole[axis] == HP_POSITION_INVALID;
        found.missing |=
            plan.border == HP_BORDER_CONSTANT && hp_warp_misses(first, Taps, size[axis]);
        found.inside &= first >= 0 && first <= size[axis] - Taps;
    }
    return found;
}

/* The weighted sum of `tap(x, y, z)` over the window. */
template <int Taps, int Axes, class Tap>
HP_DEVICE float interpolate(const window<Taps, Axes> &at, Tap tap)
{
    if constexpr (Taps == 1)
        return tap(0, 0, 0);
    float volume = 0;
    HP_UNROLL
    for (int z = 0; z < (Axes == 3 ? Taps : 1); z++) {
        float slice = 0;
        HP_UNROLL
        for (int y = 0; y < Taps; y++) {
            float row = 0;
            HP_UNROLL
            for (int x = 0; x < Taps; x++)
                row = hp_warp_add(x, row, at.weight[0][x], tap(x, y, z));
            slice = hp_warp_add(y, slice, at.weight[1][y], row);
        }
        volume = Axes == 3 ? hp_warp_add(z, volume, at.weight[Axes - 1][z], slice) : slice;
    }
    return volume;
}

/* One pixel in all channels of a thread's items. Channels are counted on through the batch. */
template <class Variant> struct pixel_stack {
    using Index = typename Variant::index;
    const warp_job &job;
    Index first, end; /* channels */
    Index offset;     /* of the pixel in a channel of the output */

    HP_DEVICE Index input_step(int axis) const
    {
        const hp_gpu_tensor &in = job.in;
        return (axis > 0 ? (Index)in.pitch : 1) * (axis > 1 ? (Index)in.h : 1) *
               (axis > 2 ? (Index)in.d : 1);
    }

    HP_DEVICE float constant(Index channel) const
    {
        return __ldg(job.plan.constant + take_digit(channel, job.channels));
    }

    /* Stores `sample(channel)` for each, taking a group at a time so that their loads overlap. */
    template <int Group, class Sample> HP_DEVICE void fill(Sample sample) const
    {
        const hp_gpu_tensor &out = job.out;
        for (Index channel = first; channel < end; channel += Group) {
            float values[Group];
            HP_UNROLL
            for (int i = 0; i < Group; i++)
                values[i] = sample(lesser(channel + i, end - 1));
            HP_UNROLL
            for (int i = 0; i < Group; i++)
                if (channel + i < end)
                    store_one(Variant::out(out), out.data,
                              row_start(out, (channel + i) * (Index)out.d, (Index)0) + offset,
                              bits_of(Variant::out(out), values[i]));
        }
    }
};

template <class Variant, int Taps, int Axes>
HP_DEVICE void sample_inside(const pixel_stack<Variant> &stack, const window<Taps, Axes> &at)
{
    using Index = typename Variant::index;
    constexpr int group = !Variant::has_types ? 1 : Taps * Axes <= 4 ? 3 : 2;
    hp_type type = Variant::in(stack.job.in);
    Index corner = 0;
    HP_UNROLL
    for (int axis = 0; axis < Axes; axis++)
        corner += at.first[axis] * stack.input_step(axis);
    stack.template fill<group>([&](Index channel) {
        return interpolate(at, [&](int x, int y, int z) {
            Index row = corner + y * stack.input_step(1) + z * stack.input_step(2) +
                        channel * stack.input_step(3);
            return value_of(type, load_one(type, advance(type, stack.job.in.data, row), x));
        });
    });
}

template <class Variant, int Taps, int Axes>
HP_DEVICE void sample_edge(const pixel_stack<Variant> &stack, const window<Taps, Axes> &at)
{
    using Index = typename Variant::index;
    const hp_gpu_tensor &in = stack.job.in;
    const int32_t size[3] = {(int32_t)in.w, (int32_t)in.h, (int32_t)in.d};
    Index offset[3][Taps] = {}; /* negative for a tap outside */
    HP_UNROLL
    for (int axis = 0; axis < Axes; axis++) {
        HP_UNROLL
        for (int tap = 0; tap < Taps; tap++)
            offset[axis][tap] =
                stack.input_step(axis) *
                hp_border_index(stack.job.plan.border, at.first[axis] + tap, size[axis]);
    }
    stack.template fill<1>([&](Index channel) {
        float outside = stack.constant(channel);
        return interpolate(at, [&](int x, int y, int z) {
            if ((offset[0][x] | offset[1][y] | offset[2][z]) < 0)
                return outside;
            Index tap = offset[0][x] + offset[1][y] + offset[2][z] + channel * stack.input_step(3);
            return value_of(Variant::in(in), load_one(Variant::in(in), in.data, tap));
        });
    });
}

/* A lens takes more registers than other positions, so it has kernels of its own. */
template <class Variant, int Taps, int Axes, bool Lens>
HP_KERNEL warp(warp_job job, int64_t first_block)
{
    using Index = typename Variant::index;
    const hp_gpu_tensor &out = job.out;
    place<Index> patch = find_patch(job.grid, block_number<Index>(first_block));
    int32_t thread = (int32_t)threadIdx.x;
    const int32_t pixel[3] = {(int32_t)patch.x + thread % WARP, (int32_t)patch.y + thread / WARP,
                              Axes == 3 ? (int32_t)patch.z : 0};
    if (pixel[0] >= (int32_t)out.w || pixel[1] >= (int32_t)out.h)
        return;
    Index item = patch.n * (Index)job.items;
    window<Taps, Axes> at = find_window<Index, Taps, Axes, Lens>(job, item, pixel);
    if (at.invalid && (item == 0 || job.plan.field.stride[HP_AXIS_N]))
        atomicAdd(job.tally, 1ull);

    pixel_stack<Variant> stack = {job, item * (Index)out.c,
                                  lesser(item + (Index)job.items, out.n) * (Index)out.c,
                                  row_start(out, (Index)pixel[2], (Index)pixel[1]) + pixel[0]};
    if (at.inside)
        sample_inside(stack, at);
    else if (at.invalid || at.missing)
        stack.template fill<1>([&](Index channel) { return stack.constant(channel); });
    else
        sample_edge(stack, at);
}

template <int Taps, int Axes, bool Lens, class... Typed>
static void launch_warp(const hp_gpu_call *call, const warp_job &job)
{
    auto use = [&](auto variant) {
        launch(call, warp<decltype(variant), Taps, Axes, Lens>, job, job.grid.count);
    };
    with_variant<Typed...>(call, use, job.plan.field.count);
}

void hp_launch_warp(const hp_gpu_call *call)
{
    const hp_warp_plan &plan = call->plan->warp;
    warp_job job = {call->in,    call->out,
                    plan,        plan.field.stride[HP_AXIS_N] ? 1 : SHARING_ITEMS,
                    call->tally, radix_of(call->out.c)};
    hp_gpu_tensor positions = call->out;
    positions.n = hp_div_up(positions.n, job.items);
    positions.c = 1;
    job.grid = cut_into_patches(positions, WARP, PATCH_HEIGHT);
    job.plan.constant = send_table(call, plan.constant, call->out.c);
    job.plan.field.data = send_table(call, plan.field.data, plan.field.count);
    if (plan.has_lens)
        (plan.taps == 1   ? launch_warp<1, 2, true>
         : plan.taps == 2 ? launch_warp<2, 2, true>
                          : launch_warp<4, 2, true>)(call, job);
    else if (plan.taps == 1)
        (plan.axes == 3 ? launch_warp<1, 3, false> : launch_warp<1, 2, false>)(call, job);
    else if (plan.axes == 3)
        launch_warp<2, 3, false, singles, halves>(call, job);
    else if (plan.taps == 2)
        launch_warp<2, 2, false, singles, halves>(call, job);
    else
        launch_warp<4, 2, false, singles, halves>(call, job);
}
