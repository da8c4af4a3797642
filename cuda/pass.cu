/* Kernels that filter one axis: mixes, integer filters, and resizes whose taps fit no panel. */
#include <algorithm>

#include "cuda/taps.cuh"

struct pass_job {
    hp_gpu_tensor in, out;
    gpu_taps taps;
    hp_exact_rule rule;
    unsigned long long *tally; /* NULL unless it is a resize into fp16 */
    /* Any axis but W: the tensors as `outer` stacks of layers, which are runs of `layer` samples.
     * The threads for a piece of a layer follow one another through all outputs, so that the
     * inputs are still cached for each. */
    int64_t outer, inputs, layer;
    radix outputs, pieces, piece_threads;
    patch_grid grid; /* the axis W */
};

constexpr int FEW_LEVELS = 4; /* of sum_taps: enough for 256 taps */

/* The two arithmetics. Each turns the bits that `read(input, bits)` fetches into an output's. Only
 * the first `real` lanes are samples of the result. */
template <int Levels> struct in_floats {
    /* The pending sums of the longest windows leave registers for only one lane. */
    static constexpr int most_lanes = Levels <= FEW_LEVELS ? 8 : 1;

    template <int Lanes, class Read>
    static HP_DEVICE void sum(const pass_job &job, hp_type from, hp_type to, int32_t output,
                              int real, Read read, uint32_t (&bits)[Lanes])
    {
        float total[Lanes];
        auto read_values = [&](int32_t input, float(&values)[Lanes]) {
            read(input, bits);
            HP_UNROLL
            for (int i = 0; i < Lanes; i++)
                values[i] = value_of(from, bits[i]);
        };
        sum_taps<Levels>(job.taps, output, read_values, total);
        if (job.tally)
            count_overflows<Lanes>(job.tally, total, real);
        HP_UNROLL
        for (int i = 0; i < Lanes; i++)
            bits[i] = bits_of(to, total[i]);
    }
};

struct in_integers {
    static constexpr int most_lanes = 8;

    template <int Lanes, class Read>
    static HP_DEVICE void sum(const pass_job &job, hp_type, hp_type, int32_t output, int, Read read,
                              uint32_t (&bits)[Lanes])
    {
        const gpu_taps &taps = job.taps;
        int32_t first = __ldg(taps.first + output), last = __ldg(taps.count + output) - 1;
        int32_t total[Lanes] = {};
        const uint32_t *weights = taps.weight + (int64_t)output * taps.output_step;
        for (int32_t k = 0; k < taps.taps; k++) {
            int32_t weight = (int32_t)__ldg(weights + k * taps.tap_step);
            read(first + lesser(k, last), bits);
            HP_UNROLL
            for (int i = 0; i < Lanes; i++)
                total[i] += hp_exact_term(job.rule, (int32_t)bits[i], weight);
        }
        HP_UNROLL
        for (int i = 0; i < Lanes; i++)
            bits[i] = (uint32_t)hp_exact_finish(job.rule, total[i]);
    }
};

/* The samples that a thread makes with the same weights: in a column, or else in a row. */
template <class Arithmetic> constexpr int rows_of = std::min(4, Arithmetic::most_lanes);
template <class Variant, class Arithmetic>
constexpr int lanes_of = std::min(Variant::lanes, Arithmetic::most_lanes);

template <class Variant, class Arithmetic> HP_KERNEL filter_rows(pass_job job, int64_t first_block)
{
    using Index = typename Variant::index;
    constexpr int rows = rows_of<Arithmetic>;
    hp_type from = Variant::in(job.in), to = Variant::out(job.out);
    place<Index> at = find_patch(job.grid, thread_number<Index>(first_block));
    if (at.n >= (Index)job.out.n)
        return;
    auto read = [&](int32_t input, uint32_t(&bits)[rows]) {
        HP_UNROLL
        for (int r = 0; r < rows; r++)
            bits[r] = load_one(from, job.in.data,
                               row_start(job.in, at.plane, lesser(at.y + r, job.in.h - 1)) + input);
    };
    uint32_t bits[rows];
    Arithmetic::sum(job, from, to, (int32_t)at.x, (int)lesser((Index)job.out.h - at.y, rows), read,
                    bits);
    HP_UNROLL
    for (int r = 0; r < rows; r++)
        if (at.y + r < (Index)job.out.h)
            store_one(to, job.out.data, row_start(job.out, at.plane, at.y + r) + at.x, bits[r]);
}

template <class Variant, class Arithmetic>
HP_KERNEL filter_layers(pass_job job, int64_t first_block)
{
    using Index = typename Variant::index;
    constexpr int lanes = lanes_of<Variant, Arithmetic>;
    hp_type from = Variant::in(job.in), to = Variant::out(job.out);
    Index stack = thread_number<Index>(first_block), layer = (Index)job.layer;
    Index thread = take_digit(stack, job.piece_threads), output = take_digit(stack, job.outputs);
    thread += take_digit(stack, job.pieces) * (Index)job.piece_threads.count;
    if (stack >= (Index)job.outer || thread >= layer / lanes)
        return;
    Index start = stack * (Index)job.inputs * layer + thread * lanes;
    auto read = [&](int32_t input, uint32_t(&bits)[lanes]) {
        load_bits(from, job.in.data, start + input * layer, bits);
    };
    uint32_t bits[lanes];
    Index x = job.tally ? thread * lanes % (Index)job.out.pitch : 0;
    int real = x < (Index)job.out.w ? (int)lesser((Index)job.out.w - x, lanes) : 0;
    Arithmetic::sum(job, from, to, (int32_t)output, real, read, bits);
    store_bits(to, job.out.data,
               (stack * (Index)job.outputs.count + output) * layer + thread * lanes, bits);
}

template <class Arithmetic, class... Typed>
static void launch_pass(const hp_gpu_call *call, hp_axis axis, const hp_taps *taps,
                        hp_exact_rule rule)
{
    const hp_gpu_tensor &in = call->in, &out = call->out;
    bool counts = call->plan->kind == HP_PLAN_RESIZE && out.type == HP_F16;
    pass_job job = {in, out, send_taps(call, taps, axis), rule, counts ? call->tally : nullptr};
    if (axis == HP_AXIS_W) {
        with_variant<>(call, [&](auto variant) {
            launch_on_patches(call, filter_rows<decltype(variant), Arithmetic>, job, 1,
                              rows_of<Arithmetic>);
        });
        return;
    }
    job.inputs = axis == HP_AXIS_H ? in.h : axis == HP_AXIS_D ? in.d : in.c;
    job.outputs = radix_of(taps->outputs);
    job.layer = in.pitch * (axis > HP_AXIS_H ? in.h : 1) * (axis > HP_AXIS_D ? in.d : 1);
    job.outer = in.samples / job.layer / job.inputs;
    with_variant<Typed...>(call, [&](auto variant) {
        int64_t threads = job.layer / lanes_of<decltype(variant), Arithmetic>;
        int64_t pieces = hp_div_up(threads, BLOCK);
        int64_t each = pieces > 1 ? hp_round_up(hp_div_up(threads, pieces), WARP) : threads;
        job.pieces = radix_of(pieces);
        job.piece_threads = radix_of(each);
        launch(call, filter_layers<decltype(variant), Arithmetic>, job,
               hp_div_up(each * taps->outputs * pieces * job.outer, BLOCK));
    });
}

void hp_launch_pass(const hp_gpu_call *call, hp_axis axis, const hp_taps *taps)
{
    if (taps->taps <= HP_BLOCK << FEW_LEVELS)
        launch_pass<in_floats<FEW_LEVELS>, singles, halves>(call, axis, taps, {});
    else
        launch_pass<in_floats<HP_BLOCK_LEVELS>>(call, axis, taps, {});
}

void hp_launch_mix(const hp_gpu_call *call)
{
    hp_launch_pass(call, call->plan->mix.axis, &call->plan->mix.taps);
}

void hp_launch_exact(const hp_gpu_call *call)
{
    const hp_exact_plan &plan = call->plan->exact;
    launch_pass<in_integers, typed<HP_U8, HP_U8>>(call, plan.axis, &plan.taps, plan.rule);
}
