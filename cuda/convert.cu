/* Kernels that change a tensor's type or layout, and the transposition that shares their tiles. */
#include "cuda/samples.cuh"

/* One sample's bits, as hp_convert_plan says. Adds to `overflows` if the sample counts. */
static HP_DEVICE uint32_t convert_sample(const hp_convert_plan &plan, hp_type from, hp_type to,
                                         uint32_t bits, bool counts, int &overflows)
{
    if (from == to && !plan.clip)
        return bits;
    float x = hp_type_is_levels(from) ? hp_dequantize((int32_t)bits, plan.in_range)
              : from == HP_BF16       ? hp_bfloat_widen((int32_t)bits)
                                      : value_of(from, bits);
    if (hp_type_is_levels(to)) {
        overflows += counts && plan.counts_clamped && hp_is_clamped(&plan, x);
        return (uint32_t)hp_quantize(x, plan.out_range, hp_type_max(to));
    }
    if (to == HP_BF16) {
        overflows += counts && hp_overflows_bfloat(x);
        return (uint32_t)hp_bfloat_round(x);
    }
    if (to == HP_F16) {
        x = plan.clip ? vf_clamp(x, -HP_HALF_MAX, HP_HALF_MAX) : x;
        overflows += counts && hp_overflows_half(x);
    }
    return bits_of(to, x);
}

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
    int real = (int)lesser((Index)job.out.w - at.x, lanes), overflows = 0;
    uint32_t bits[ROWS][lanes];
    Index start[ROWS];
    HP_UNROLL
    for (int r = 0; r < ROWS; r++)
        start[r] =
            row_start(job.in, at.plane, lesser(at.y + r, job.out.h - 1) + (Index)job.plan.y) +
            (Index)job.plan.x + at.x;
    if (job.plan.x % lanes == 0) {
        HP_UNROLL
        for (int r = 0; r < ROWS; r++)
            load_bits(from, job.in.data, start[r], bits[r]);
    } else {
        HP_UNROLL
        for (int r = 0; r < ROWS; r++) {
            HP_UNROLL
            for (int i = 0; i < lanes; i++)
                bits[r][i] = load_one(from, job.in.data, start[r] + lesser(i, real - 1));
        }
    }
    HP_UNROLL
    for (int r = 0; r < ROWS; r++) {
        if (at.y + r >= (Index)job.out.h)
            break;
        HP_UNROLL
        for (int i = 0; i < lanes; i++)
            bits[r][i] = convert_sample(job.plan, from, to, bits[r][i], i < real, overflows);
        store_bits(to, job.out.data, row_start(job.out, at.plane, at.y + r) + at.x, bits[r]);
    }
    if (overflows)
        atomicAdd(job.tally, (unsigned long long)overflows);
}

/* Where a stack of matrices lies in a tensor, in samples. The stack has three levels. */
struct matrices {
    int64_t start, row, column, level[3];
};

/* Copies matrices from where neighbours in a row are adjacent to where those in a column are. */
struct turn_job {
    hp_gpu_tensor in, out;
    hp_convert_plan plan;
    unsigned long long *tally;
    matrices from, to;
    int64_t rows, columns, levels[3];
    int row_bits, column_bits; /* a tile's sides, as powers of two */
    patch_grid grid;
};

constexpr int TILE_BITS = 11;

/* Through a tile in shared memory, so that both sides are coalesced. Its odd stride keeps a column
 * in different banks. */
template <class Variant> HP_KERNEL turn(turn_job job, int64_t first_block)
{
    using Index = typename Variant::index;
    hp_type from = Variant::in(job.in), to = Variant::out(job.out);
    uint32_t *tile = static_cast<uint32_t *>(shared_memory());
    int height = 1 << job.row_bits, width = 1 << job.column_bits, stride = width | 1;
    place<Index> at = find_patch(job.grid, block_number<Index>(first_block));
    Index left = at.x, top = at.y, digit[3] = {at.z, at.c, at.n};
    Index in = (Index)job.from.start + top * (Index)job.from.row + left * (Index)job.from.column;
    Index out = top * (Index)job.to.row + left * (Index)job.to.column;
    HP_UNROLL
    for (int level = 0; level < 3; level++) {
        in += digit[level] * (Index)job.from.level[level];
        out += digit[level] * (Index)job.to.level[level];
    }
    int rows = (int)lesser((Index)job.rows - top, height), overflows = 0;
    int columns = (int)lesser((Index)job.columns - left, width);
    for (int i = (int)threadIdx.x; i < 1 << TILE_BITS; i += BLOCK) {
        int r = i >> job.column_bits, c = i & (width - 1);
        if (r < rows && c < columns)
            tile[r * stride + c] = load_one(
                from, job.in.data, in + r * (Index)job.from.row + c * (Index)job.from.column);
    }
    __syncthreads();
    for (int i = (int)threadIdx.x; i < 1 << TILE_BITS; i += BLOCK) {
        int c = i >> job.row_bits, r = i & (height - 1);
        if (r < rows && c < columns)
            store_one(to, job.out.data, out + r * (Index)job.to.row + c * (Index)job.to.column,
                      convert_sample(job.plan, from, to, tile[r * stride + c], true, overflows));
    }
    if (overflows)
        atomicAdd(job.tally, (unsigned long long)overflows);
}

/* A tile is as narrow or as low as the matrix, which is often three channels. */
static void launch_turn(const hp_gpu_call *call, turn_job job)
{
    job.column_bits = TILE_BITS / 2;
    while (job.column_bits > 0 && 1 << (job.column_bits - 1) >= job.columns)
        job.column_bits--;
    while (job.column_bits < TILE_BITS && 1 << job.column_bits < job.columns &&
           1 << (TILE_BITS - job.column_bits - 1) >= job.rows)
        job.column_bits++;
    job.row_bits = TILE_BITS - job.column_bits;
    int height = 1 << job.row_bits, width = 1 << job.column_bits;
    hp_gpu_tensor stack = {};
    stack.w = job.columns, stack.h = job.rows;
    stack.d = job.levels[0], stack.c = job.levels[1], stack.n = job.levels[2];
    job.grid = cut_into_patches(stack, width, height);
    with_variant<>(call, [&](auto variant) {
        launch(call, turn<decltype(variant)>, job, job.grid.count, height * (width | 1));
    });
}

/* Each row of pixels as a matrix with a row per pixel and a column per channel. */
static matrices pixel_rows(const hp_gpu_tensor &tensor, bool interleaved, int64_t channels,
                           int64_t x, int64_t y)
{
    int64_t slice = tensor.h * tensor.pitch, channel = tensor.d * slice;
    int64_t pixel = interleaved ? channels : 1;
    return {y * tensor.pitch + x * pixel,
            pixel,
            interleaved ? 1 : channel,
            {tensor.pitch, slice, tensor.c * channel}};
}

static void change_layout(const hp_gpu_call *call)
{
    const hp_plan *plan = call->plan;
    hp_shape shape = plan->out.shape;
    turn_job job = {
        call->in,
        call->out,
        plan->convert,
        call->tally,
        pixel_rows(call->in, plan->in.interleaved, shape.c, plan->convert.x, plan->convert.y),
        pixel_rows(call->out, plan->out.interleaved, shape.c, 0, 0),
        shape.w,
        shape.c,
        {shape.h, shape.d, shape.n}};
    if (plan->out.interleaved) {
        std::swap(job.rows, job.columns);
        std::swap(job.from.row, job.from.column);
        std::swap(job.to.row, job.to.column);
    }
    launch_turn(call, job);
}

void hp_launch_convert(const hp_gpu_call *call)
{
    const hp_plan *plan = call->plan;
    if (plan->in.interleaved != plan->out.interleaved) {
        change_layout(call);
        return;
    }
    rows_job job = {call->in, call->out, plan->convert, call->tally};
    job.plan.x *= plan->in.interleaved ? plan->in.shape.c : 1;
    with_variant<typed<HP_F32, HP_F16>, typed<HP_F16, HP_F32>>(call, [&](auto variant) {
        launch_on_patches(call, convert_rows<decltype(variant)>, job, variant.lanes, ROWS);
    });
}

void hp_launch_transpose(const hp_gpu_call *call)
{
    const hp_gpu_tensor &in = call->in, &out = call->out;
    hp_transpose_plan flips = call->plan->transpose;
    matrices from = {flips.flip_rows * (in.h - 1) * in.pitch + flips.flip_columns * (in.w - 1),
                     flips.flip_rows ? -in.pitch : in.pitch,
                     flips.flip_columns ? -1 : 1,
                     {in.h * in.pitch}};
    matrices to = {0, 1, out.pitch, {out.h * out.pitch}};
    launch_turn(call, {in, out, {}, call->tally, from, to, in.h, in.w, {in.n * in.c * in.d, 1, 1}});
}

cudaError_t hp_launch_probe(void)
{
    cudaFuncAttributes attributes;
    return cudaFuncGetAttributes(&attributes, turn<untyped<int32_t>>);
}
