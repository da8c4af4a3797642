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
    /* The margin is for the threads and tiles that reach past a tensor's end. */
    constexpr int64_t most_narrow = INT32_MAX - (1 << 16);
    if (call->queue->gpu->strain.wide ||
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
    int64_t most = queue->gpu->strain.most_blocks ? queue->gpu->strain.most_blocks : INT32_MAX;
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

template <class Index> HP_DEVICE Index block_number(int64_t first_block)
{
    return (Index)first_block + (Index)blockIdx.x;
}

template <class Index> HP_DEVICE Index thread_number(int64_t first_block)
{
    return block_number<Index>(first_block) * BLOCK + (Index)threadIdx.x;
}

/* Takes the last digit, in base `count`, off a number. Unsigned division is the quicker. */
template <class Index> HP_DEVICE Index take_digit(Index &number, int64_t count)
{
    using Unsigned = std::make_unsigned_t<Index>;
    Index rest = (Index)((Unsigned)number / (Unsigned)count), digit = number - rest * (Index)count;
    number = rest;
    return digit;
}

template <class Index> HP_DEVICE Index lesser(Index a, int64_t b)
{
    return a < (Index)b ? a : (Index)b;
}

/* Where a thread's patch of a tensor starts. Patches are numbered through all planes, so that
 * small planes fill blocks as well as large ones. The thread has none unless `n` is an item. */
template <class Index> struct place {
    Index x, y, z, c, n;
    Index plane; /* counted through the batch */
};

template <class Index>
HP_DEVICE place<Index> find_patch(const hp_gpu_tensor &tensor, Index number, int width, int height)
{
    place<Index> at;
    at.x = take_digit(number, ((Index)tensor.w + width - 1) / width) * width;
    at.y = take_digit(number, ((Index)tensor.h + height - 1) / height) * height;
    at.plane = number;
    at.z = take_digit(number, tensor.d);
    at.c = take_digit(number, tensor.c);
    at.n = number;
    return at;
}

static inline int64_t count_patches(const hp_gpu_tensor &tensor, int width, int height)
{
    return hp_div_up(tensor.w, width) * hp_div_up(tensor.h, height) * tensor.d * tensor.c *
           tensor.n;
}

/* The blocks that give each patch a thread. */
static inline int64_t patch_blocks(const hp_gpu_tensor &tensor, int width, int height)
{
    return hp_div_up(count_patches(tensor, width, height), BLOCK);
}

template <class Index> HP_DEVICE Index row_start(const hp_gpu_tensor &tensor, Index plane, Index y)
{
    return (plane * (Index)tensor.h + y) * (Index)tensor.pitch;
}

#ifdef __CUDACC__
/* The block's shared memory, aligned to 16 bytes. The host shim has its own. */
static HP_DEVICE void *shared_memory()
{
    extern __shared__ uint4 memory[];
    return memory;
}
#endif

#endif
