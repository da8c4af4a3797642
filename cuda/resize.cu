/* Resizes with both passes in one kernel, and what lies between them in shared memory. A block
 * makes one panel, which is a rectangle of one plane. Where the taps fit no panel, pass.cu does
 * each pass in turn. */
#include "cuda/taps.cuh"

constexpr int MOST_TAPS = 4 * HP_BLOCK;
constexpr int MOST_SHARED_WORDS = 10 << 10; /* 40 KiB, so that several blocks fit at once */
constexpr int ROWS = 4;                     /* that share a thread's horizontal weights */
constexpr int WARPS = BLOCK / WARP;
constexpr int BANK_BITS = 5, BANKS = 1 << BANK_BITS;
constexpr int SHRINK_HEIGHT = WARPS, GROWTH_WIDTH = BLOCK, GROWTH_HEIGHT = 32; /* of a panel */

struct resize_job {
    hp_gpu_tensor in, out;
    gpu_taps x, y;
    unsigned long long *tally;
    /* For each panel along the second pass's axis, the first input that it reads and how many. */
    const int32_t *spans;
    int width_bits, stride; /* vertical first: a panel's width, and the floats of a row in it */
    int scatter;            /* and the mask for scattered() */
    patch_grid grid;
};

/* Where a column lies in a row of the panel. Shared memory has 32 banks, so in a shrink by 4 a
 * warp, reading every fourth column, would meet four times in each of 8 banks. With a mask of 3,
 * each of the four runs of 32 columns that it spans is in another order, and it meets all banks
 * once. */
HP_INLINE int scattered(int column, int mask)
{
    return column ^ (column >> BANK_BITS & mask);
}

/* Stores a thread's run of columns as whole float4s, so it puts them in their order first. Of two
 * float4s, every other four threads store the second first, or eight would meet in the same banks.
 */
template <int Lanes>
HP_DEVICE void store_scattered(int row_start, int column, int mask, float (&values)[Lanes])
{
    int first = scattered(column, mask), swap = Lanes == 8 ? (column >> BANK_BITS & 1) * 4 : 0;
    int order = first ^ swap; /* values[i ^ order] takes the place of values[i] */
    HP_UNROLL
    for (int bit = 1; bit < Lanes; bit *= 2) {
        HP_UNROLL
        for (int i = 0; i < Lanes; i++) {
            float low = values[i & ~bit], high = values[i | bit];
            if (i & bit) {
                values[i - bit] = order & bit ? high : low;
                values[i] = order & bit ? low : high;
            }
        }
    }
    HP_UNROLL
    for (int i = 0; i < Lanes; i += 4)
        store_shared(row_start + (first & -Lanes) + (i ^ swap),
                     float4{values[i], values[i + 1], values[i + 2], values[i + 3]});
}

/* Each warp blends one output row's inputs, so all are on the same columns at once and find one
 * another's rows in the cache. Then each thread filters a column of outputs. */
template <class Variant, int Taps> HP_KERNEL blend_then_filter(resize_job job, int64_t first_block)
{
    using Index = typename Variant::index;
    constexpr int lanes = Variant::lanes;
    hp_type from = Variant::in(job.in), to = Variant::out(job.out);
    int thread = (int)threadIdx.x, width = 1 << job.width_bits;
    place<Index> at = find_patch(job.grid, block_number<Index>(first_block));
    const int32_t *span = job.spans + 2 * (at.x >> job.width_bits);
    int32_t left = __ldg(span), columns = __ldg(span + 1);
    int height = (int)lesser((Index)job.out.h - at.y, SHRINK_HEIGHT), row = thread / WARP;

    tap_window<Taps> down = {job.y, (int32_t)at.y + lesser(row, height - 1)};
    for (int x = thread % WARP * lanes; row < height && x < columns; x += WARP * lanes) {
        Index start = row_start(job.in, at.plane, (Index)0) + left + x;
        auto read = [&](int32_t input, float(&values)[lanes]) {
            load_values(from, job.in.data, start + input * (Index)job.in.pitch, values);
        };
        float sum[lanes];
        down.sum(read, sum);
        store_scattered(row * job.stride, x, job.scatter, sum);
    }
    __syncthreads();
    for (int i = thread; i < width * (SHRINK_HEIGHT / ROWS); i += BLOCK) {
        Index x = at.x + (i & (width - 1));
        int top = (i >> job.width_bits) * ROWS;
        if (x >= (Index)job.out.w || top >= height)
            continue;
        auto read = [&](int32_t input, float(&values)[ROWS]) {
            int column = scattered(input - left, job.scatter);
            HP_UNROLL
            for (int r = 0; r < ROWS; r++)
                values[r] = load_shared<float>(lesser(top + r, height - 1) * job.stride + column);
        };
        float sum[ROWS];
        tap_window<Taps>{job.x, (int32_t)x}.sum(read, sum);
        if (to == HP_F16)
            count_overflows<ROWS>(job.tally, sum, height - top);
        HP_UNROLL
        for (int r = 0; r < ROWS; r++)
            if (top + r < height)
                store_one(to, job.out.data, row_start(job.out, at.plane, at.y + top + r) + x,
                          bits_of(to, sum[r]));
    }
}

/* Each thread filters one column of the panel's input rows. Then each warp blends whole output
 * rows, a thread taking four samples from each half: eight in a run would meet in the same banks.
 */
template <class Variant, int Taps> HP_KERNEL filter_then_blend(resize_job job, int64_t first_block)
{
    using Index = typename Variant::index;
    constexpr int half = GROWTH_WIDTH / 2;
    static_assert(half == 4 * WARP);
    hp_type from = Variant::in(job.in), to = Variant::out(job.out);
    int thread = (int)threadIdx.x;
    place<Index> at = find_patch(job.grid, block_number<Index>(first_block));
    const int32_t *span = job.spans + 2 * (at.y / GROWTH_HEIGHT);
    int32_t top = __ldg(span), rows = __ldg(span + 1);
    int width = (int)lesser((Index)job.out.w - at.x, GROWTH_WIDTH);

    tap_window<Taps> across = {job.x, (int32_t)at.x + lesser(thread, width - 1)};
    for (int row = 0; thread < width && row < rows; row += ROWS) {
        auto read = [&](int32_t input, float(&values)[ROWS]) {
            HP_UNROLL
            for (int r = 0; r < ROWS; r++) {
                Index start = row_start(job.in, at.plane, (Index)top + lesser(row + r, rows - 1));
                values[r] = value_of(from, load_one(from, job.in.data, start + input));
            }
        };
        float sum[ROWS];
        across.sum(read, sum);
        HP_UNROLL
        for (int r = 0; r < ROWS; r++)
            if (row + r < rows)
                store_shared((row + r) * GROWTH_WIDTH + thread, sum[r]);
    }
    __syncthreads();
    int x = thread % WARP * 4;
    Index end = lesser(at.y + GROWTH_HEIGHT, job.out.h);
    for (Index y = at.y + thread / WARP; x < width && y < end; y += WARPS) {
        auto read = [&](int32_t input, float(&values)[8]) {
            HP_UNROLL
            for (int i = 0; i < 8; i += 4) {
                int word = (input - top) * GROWTH_WIDTH + i / 4 * half + x;
                float4 four = load_shared<float4>(word);
                values[i] = four.x, values[i + 1] = four.y;
                values[i + 2] = four.z, values[i + 3] = four.w;
            }
        };
        float sum[8];
        tap_window<(Taps < HP_BLOCK ? Taps : HP_BLOCK)>{job.y, (int32_t)y}.sum(read, sum);
        if (to == HP_F16) {
            count_overflows<4>(job.tally, sum, width - x);
            count_overflows<4>(job.tally, sum + 4, width - x - half);
        }
        Index start = row_start(job.out, at.plane, y) + at.x + x;
        store_values<4>(to, job.out.data, start, sum);
        if (x + half < width)
            store_values<4>(to, job.out.data, start + half, sum + 4);
    }
}

/* Fills in resize_job's `spans` for panels of `side` outputs, with both ends multiples of `step`.
 * Returns the longest. */
static int64_t find_spans(const hp_taps *taps, int64_t side, int64_t step, int32_t *spans)
{
    int64_t longest = 0;
    for (int64_t first = 0; first < taps->outputs; first += side, spans += 2) {
        hp_range span = hp_taps_span(taps, {first, hp_min(first + side, taps->outputs)});
        spans[0] = (int32_t)(span.first / step * step);
        spans[1] = (int32_t)(hp_round_up(span.end, step) - spans[0]);
        longest = hp_max(longest, spans[1]);
    }
    return longest;
}

/* The mask for scattered() with which a warp in the middle of a row meets least in any one bank. */
static int choose_scatter(const hp_taps *taps)
{
    int64_t count = hp_min(taps->outputs, WARP);
    const int32_t *first = taps->first + (taps->outputs - count) / 2;
    int best = 0, least = INT32_MAX;
    for (int mask = 0; mask < BANKS; mask = 2 * mask + 1) {
        int reads[BANKS] = {}, most = 0;
        for (int i = 0; i < count; i++)
            if (i == 0 || first[i] != first[i - 1]) /* threads share a read of one word */
                most = (int)hp_max(most, ++reads[scattered(first[i], mask) % BANKS]);
        if (most < least)
            best = mask, least = most;
    }
    return best;
}

static resize_job send_job(const hp_gpu_call *call, const int32_t *spans, int64_t panels)
{
    const hp_resize_plan &plan = call->plan->resize;
    return {call->in,
            call->out,
            send_taps(call, &plan.x, HP_AXIS_W),
            send_taps(call, &plan.y, HP_AXIS_H),
            call->tally,
            send_table(call, spans, 2 * panels)};
}

/* Calls `use` with a variant and a bound on the taps of both axes. The typed variants also have
 * kernels for the two and four taps of plain interpolation. */
template <class Use> static void with_variant_and_taps(const hp_gpu_call *call, Use use)
{
    int64_t taps = hp_max(call->plan->resize.x.taps, call->plan->resize.y.taps);
    with_variant<singles, halves>(call, [&](auto variant) {
        if constexpr (decltype(variant)::has_types) {
            if (taps <= 2)
                return use(variant, std::integral_constant<int, 2>());
            if (taps <= 4)
                return use(variant, std::integral_constant<int, 4>());
        }
        use(variant, std::integral_constant<int, MOST_TAPS>());
    });
}

/* These two return false, having done nothing, if the taps do not fit. */
static bool fuse_vertical_first(const hp_gpu_call *call)
{
    constexpr int widest_bits = 8, narrowest_bits = 3;
    const hp_resize_plan &plan = call->plan->resize;
    int32_t *spans = draft_table<int32_t>(call, 2 * hp_div_up(call->out.w, 1 << narrowest_bits));
    if (!spans || plan.x.taps > MOST_TAPS || plan.y.taps > MOST_TAPS)
        return false;
    for (int bits = widest_bits; bits >= narrowest_bits; bits--) {
        int64_t stride = hp_round_up(find_spans(&plan.x, 1 << bits, HP_GPU_ROW_STEP, spans), BANKS);
        if (stride * SHRINK_HEIGHT > MOST_SHARED_WORDS)
            continue;
        resize_job job = send_job(call, spans, hp_div_up(call->out.w, 1 << bits));
        job.width_bits = bits;
        job.stride = (int)stride;
        job.scatter = choose_scatter(&plan.x);
        job.grid = cut_into_patches(job.out, 1 << bits, SHRINK_HEIGHT);
        with_variant_and_taps(call, [&](auto variant, auto taps) {
            launch(call, blend_then_filter<decltype(variant), decltype(taps)::value>, job,
                   job.grid.count, stride * SHRINK_HEIGHT);
        });
        return true;
    }
    return false;
}

static bool fuse_horizontal_first(const hp_gpu_call *call)
{
    const hp_resize_plan &plan = call->plan->resize;
    int64_t panels = hp_div_up(call->out.h, GROWTH_HEIGHT);
    int32_t *spans = draft_table<int32_t>(call, 2 * panels);
    if (!spans || plan.x.taps > MOST_TAPS || plan.y.taps > HP_BLOCK)
        return false;
    int64_t words = find_spans(&plan.y, GROWTH_HEIGHT, 1, spans) * GROWTH_WIDTH;
    if (words > MOST_SHARED_WORDS)
        return false;
    resize_job job = send_job(call, spans, panels);
    job.grid = cut_into_patches(job.out, GROWTH_WIDTH, GROWTH_HEIGHT);
    with_variant_and_taps(call, [&](auto variant, auto taps) {
        launch(call, filter_then_blend<decltype(variant), decltype(taps)::value>, job,
               job.grid.count, words);
    });
    return true;
}

static void pass_twice(const hp_gpu_call *call)
{
    const hp_plan *plan = call->plan;
    bool down = plan->resize.vertical_first;
    hp_tensor between = {plan->in.shape, HP_F32, false};
    if (down)
        between.shape.h = plan->out.shape.h;
    else
        between.shape.w = plan->out.shape.w;
    hp_gpu_call first = *call, second = *call;
    first.out = second.in = hp_queue_tensor(call->queue, HP_BUFFER_BETWEEN, &between);
    hp_launch_pass(&first, down ? HP_AXIS_H : HP_AXIS_W, down ? &plan->resize.y : &plan->resize.x);
    hp_launch_pass(&second, down ? HP_AXIS_W : HP_AXIS_H, down ? &plan->resize.x : &plan->resize.y);
}

void hp_launch_resize(const hp_gpu_call *call)
{
    const hp_resize_plan &plan = call->plan->resize;
    if (plan.x.copies)
        hp_launch_pass(call, HP_AXIS_H, &plan.y);
    else if (plan.y.copies)
        hp_launch_pass(call, HP_AXIS_W, &plan.x);
    else if (!(plan.vertical_first ? fuse_vertical_first(call) : fuse_horizontal_first(call)))
        pass_twice(call);
}
