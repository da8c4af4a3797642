/* What every kernel file starts with: the shared headers, the variants of a kernel, and launching.
 *
 * A kernel takes one job, by value, and the number of its launch's first block. Grids have one
 * dimension and are cut into as many launches as they need, so CUDA's limits bound no shape. */
#ifndef HP_CUDA_LAUNCH_CUH
#define HP_CUDA_LAUNCH_CUH

#include <cuda_fp16.h>
#include <cuda_runtime.h>
#include <math.h>
#include <string.h>

#include <type_traits>
#include <utility>

extern "C" {
#include "core/lane.h"

#include "cuda/launchers.h"
#include "plan/sample_math.h"
}

#define HP_DEVICE __device__ __forceinline__
#define HP_KERNEL static __global__ void

constexpr int WARP = 32, BLOCK = 256; /* threads */

/* A variant of a kernel: its index type, the types that it reads and writes, and how many samples
 * of a row a thread takes, which makes 16 bytes of the wider type. */
template <hp_type In, hp_type Out> struct typed {
    using index = int32_t;
    static constexpr bool has_types = true;
    static constexpr int lanes = In == HP_F32 || Out == HP_F32 ? 4 : 8;
    static HP_DEVICE hp_type in(const hp_gpu_tensor &)
    {
        return In;
    }
    static HP_DEVICE hp_type out(const hp_gpu_tensor &)
    {
        return Out;
    }
    static bool fits(const hp_gpu_call *call)
    {
        return call->in.type == In && call->out.type == Out;
    }
};

/* The variant for all other types. All threads take the same branches on them, which costs little
 * and spares compiling each kernel for every pair. */
template <class Index> struct untyped {
    using index = Index;
    static constexpr bool has_types = false;
    static constexpr int lanes = 4;
    static HP_DEVICE hp_type in(const hp_gpu_tensor &tensor)
    {
        return tensor.type;
    }
    static HP_DEVICE hp_type out(const hp_gpu_tensor &tensor)
    {
        return tensor.type;
    }
};

using singles = typed<HP_F32, HP_F32>;
using halves = typed<HP_F16, HP_F16>;

/* Calls `use` with the first of `Typed` that fits, or else an untyped variant. `side_samples` is
 * the size of an operand or field. */
template <class... Typed, class Use>
static void with_variant(const hp_gpu_call *call, Use use, int64_t side_samples = 0)
{
    /* The margin is for the threads and panels that reach past a tensor's end. */
    constexpr int64_t most_narrow = INT32_MAX - (1 << 16);
    if (call->queue->gpu->test_mode.wide ||
        hp_max(hp_max(call->in.samples, call->out.samples), side_samples) > most_narrow)
        use(untyped<int64_t>());
    else if (!((Typed::fits(call) && (use(Typed()), true)) || ...))
        use(untyped<int32_t>());
}

template <class Job>
static void launch(const hp_gpu_call *call, void (*kernel)(Job, int64_t), Job job, int64_t blocks,
                   int64_t shared_words = 0)
{
    hp_gpu_queue *queue = call->queue;
    int64_t limit = queue->gpu->test_mode.most_blocks, most = limit ? limit : INT32_MAX;
    for (int64_t first = 0; first < blocks && !queue->failed; first += most) {
        void *arguments[] = {&job, &first};
        hp_queue_check(queue, cudaLaunchKernel(kernel, dim3((unsigned)hp_min(blocks - first, most)),
                                               dim3(BLOCK), arguments,
                                               shared_words * sizeof(uint32_t), queue->stream));
    }
}

template <class Word>
static Word *send_table(const hp_gpu_call *call, const Word *host, int64_t words)
{
    static_assert(sizeof(Word) == sizeof(uint32_t));
    return static_cast<Word *>(hp_queue_table(call->queue, host, words));
}

/* Host memory for a table that is yet to be sent. NULL once the queue has failed. */
template <class Word> static Word *draft_table(const hp_gpu_call *call, int64_t words)
{
    hp_gpu_queue *queue = call->queue;
    void *table =
        queue->failed ? nullptr : hp_arena_alloc(call->arena, words, sizeof(Word), &queue->error);
    queue->failed = !table;
    return static_cast<Word *>(table);
}

/* Sends the table that `fill(words)` writes, which is not called if it is on the device already. */
template <class Word, class Fill>
static Word *make_table(const hp_gpu_call *call, int64_t words, Fill fill)
{
    if (void *known = hp_queue_known_table(call->queue, words))
        return static_cast<Word *>(known);
    Word *draft = draft_table<Word>(call, words);
    if (draft)
        fill(draft);
    return send_table(call, draft, words);
}

template <class Index> HP_DEVICE Index block_number(int64_t first_block)
{
    return (Index)first_block + (Index)blockIdx.x;
}

template <class Index> HP_DEVICE Index thread_number(int64_t first_block)
{
    return block_number<Index>(first_block) * BLOCK + (Index)threadIdx.x;
}

/* A count to divide by. A GPU takes some 20 instructions to divide, so the host works out a
 * reciprocal, rounded up. With 32 bits of it, the quotient of any number under 2^31 is exact. */
struct radix {
    int64_t count;
    uint32_t reciprocal, shift;
};

static inline radix radix_of(int64_t count)
{
    uint32_t shift = 31;
    while (shift < 62 && int64_t{1} << (shift - 31) < count)
        shift++;
    return {count, (uint32_t)((int64_t{1} << shift) / count + 1), shift};
}

/* Takes the last digit off a number that is not negative. */
template <class Index> HP_DEVICE Index take_digit(Index &number, const radix &base)
{
    Index rest = sizeof(Index) == sizeof(uint32_t)
                     ? (Index)((uint64_t)(uint32_t)number * base.reciprocal >> base.shift)
                     : (Index)((uint64_t)number / (uint64_t)base.count);
    Index digit = number - rest * (Index)base.count;
    number = rest;
    return digit;
}

template <class Index> HP_DEVICE Index lesser(Index a, int64_t b)
{
    return a < (Index)b ? a : (Index)b;
}

/* A tensor cut into patches, each the work of a thread or a block. They are numbered through all
 * planes, so that small planes fill blocks as well as large ones. */
struct patch_grid {
    int width, height; /* of a patch */
    radix across, down, slices, channels;
    int64_t count;
};

static inline patch_grid cut_into_patches(const hp_gpu_tensor &tensor, int width, int height)
{
    int64_t across = hp_div_up(tensor.w, width), down = hp_div_up(tensor.h, height);
    return {width,
            height,
            radix_of(across),
            radix_of(down),
            radix_of(tensor.d),
            radix_of(tensor.c),
            across * down * tensor.d * tensor.c * tensor.n};
}

/* Where a patch starts. There is no such patch unless `n` is an item. */
template <class Index> struct place {
    Index x, y, z, c, n;
    Index plane; /* counted through the batch */
};

template <class Index> HP_DEVICE place<Index> find_patch(const patch_grid &grid, Index number)
{
    place<Index> at;
    at.x = take_digit(number, grid.across) * grid.width;
    at.y = take_digit(number, grid.down) * grid.height;
    at.plane = number;
    at.z = take_digit(number, grid.slices);
    at.c = take_digit(number, grid.channels);
    at.n = number;
    return at;
}

/* Launches a thread for each patch of the job's `out`, and gives the job that `grid`. */
template <class Job>
static void launch_on_patches(const hp_gpu_call *call, void (*kernel)(Job, int64_t), Job job,
                              int width, int height)
{
    job.grid = cut_into_patches(job.out, width, height);
    launch(call, kernel, job, hp_div_up(job.grid.count, BLOCK));
}

template <class Index> HP_DEVICE Index row_start(const hp_gpu_tensor &tensor, Index plane, Index y)
{
    return (plane * (Index)tensor.h + y) * (Index)tensor.pitch;
}

#ifdef __CUDACC__
/* The block's shared memory, a 32-bit word or an aligned float4 at a time. The host shim has its
 * own two functions, which check each access. */
template <class Words> HP_DEVICE Words *shared_at(int word)
{
    extern __shared__ float4 memory[];
    return reinterpret_cast<Words *>(reinterpret_cast<float *>(memory) + word);
}

template <class Words> HP_DEVICE Words load_shared(int word)
{
    return *shared_at<Words>(word);
}

template <class Words> HP_DEVICE void store_shared(int word, Words value)
{
    *shared_at<Words>(word) = value;
}
#endif

#endif
