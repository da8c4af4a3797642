/* The kernel that transposes: for quarter turns, and for any change of layout. */
#include "cuda/convert.cuh"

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
    int row_bits, column_bits; /* a panel's sides, as powers of two */
    patch_grid grid;
};

constexpr int PANEL_BITS = 11;

/* Through a panel in shared memory, so that both sides are coalesced. Its odd stride keeps a column
 * in different banks. */
template <class Variant> HP_KERNEL turn(turn_job job, int64_t first_block)
{
    using Index = typename Variant::index;
    hp_type from = Variant::in(job.in), to = Variant::out(job.out);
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
    for (int i = (int)threadIdx.x; i < 1 << PANEL_BITS; i += BLOCK) {
        int r = i >> job.column_bits, c = i & (width - 1);
        if (r < rows && c < columns)
            store_shared(r * stride + c,
                         load_one(from, job.in.data,
                                  in + r * (Index)job.from.row + c * (Index)job.from.column));
    }
    __syncthreads();
    for (int i = (int)threadIdx.x; i < 1 << PANEL_BITS; i += BLOCK) {
        int c = i >> job.row_bits, r = i & (height - 1);
        if (r < rows && c < columns)
            store_one(to, job.out.data, out + r * (Index)job.to.row + c * (Index)job.to.column,
                      convert_sample(job.plan, from, to, load_shared<uint32_t>(r * stride + c),
                                     true, overflows));
    }
    if (overflows)
        atomicAdd(job.tally, (unsigned long long)overflows);
}

/* A panel is as narrow or as low as the matrix, which is often three channels. */
static void launch_turn(const hp_gpu_call *call, turn_job job)
{
    job.column_bits = PANEL_BITS / 2;
    while (job.column_bits > 0 && 1 << (job.column_bits - 1) >= job.columns)
        job.column_bits--;
    while (job.column_bits < PANEL_BITS && 1 << job.column_bits < job.columns &&
           1 << (PANEL_BITS - job.column_bits - 1) >= job.rows)
        job.column_bits++;
    job.row_bits = PANEL_BITS - job.column_bits;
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

void hp_launch_layout(const hp_gpu_call *call)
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
