/* The CUDA back end: runs plans on whole tensors, with the CPU's bits. The program links it, and
 * the libraries load it as the module halfpix-cuda.so.
 *
 * Nothing touches the driver before hp_gpu_count or hp_gpu_open is called. No function changes the
 * current device of its thread. In a child of fork, all that can fail do. */
#ifndef HP_CUDA_GPU_H
#define HP_CUDA_GPU_H

#include "core/strided.h"
#include "plan/plan.h"

/* The `serial` of a side input whose `data` is device memory already. */
#define HP_ON_DEVICE UINT64_MAX

/* cudaStreamPerThread, which names another stream in each thread. */
#define HP_STREAM_PER_THREAD ((void *)2)

/* The input or the result of some work: set `host`, or else `array` and `tensor`. */
typedef struct {
    const hp_view *host; /* a whole tensor in host memory */
    /* Aligned samples in device memory. Taken in C order, they are the rows of `tensor`. If there
     * are too few, the rest are read as 0 and not written. An array of an opaque type is loaded by
     * value if the tensor is fp32, and is otherwise cut into parts (plan/opaque.h). */
    const hp_strided *array;
    hp_tensor tensor;
} hp_gpu_data;

/* One input's way through its plans, of which there may be none. A fill has no input. */
typedef struct {
    hp_gpu_data input, result;
    const hp_plan *plans;
    int count;
    void *stream; /* for a result in device memory: the caller's, on which the work is queued */
    bool to_odd, to_half; /* loading by value is followed by rounding to 16 bits, and to fp16 */

    /* These two are optional, and each waits for the device. */
    int64_t *tallies;    /* gets each plan's, and then how many samples loading by value lost */
    double *transfer_ms; /* gets the time that the input and the result took to cross the bus */
} hp_gpu_work;

/* For tests, which reach with small tensors what otherwise takes huge ones. No sample changes. */
typedef struct {
    bool wide;           /* 64-bit indices, whatever the sizes */
    bool exact;          /* no buffer is larger than what it holds, and no table is reused */
    int64_t most_blocks; /* in one launch; 0 for CUDA's limit */
} hp_gpu_test_mode;

/* An open GPU, which keeps buffers and tables from one run to the next. */
typedef struct hp_gpu hp_gpu;
struct hp_gpu {
    int index;
    char description[320]; /* its name, architecture and memory */
    bool has_pools;        /* of memory, which a virtual GPU may lack */
    bool in_library;       /* errors must then not suggest the program's options */
    hp_gpu_test_mode test_mode;

    /* Any number of threads may call this at once. It waits for a result in host memory, but only
     * queues one in device memory. Either way, it is done with host memory when it returns. */
    bool (*run)(hp_gpu *gpu, const hp_gpu_work *work, hp_error *error);

    /* Device memory, which may be freed after closing. Freeing waits for all work on that GPU. */
    void *(*alloc)(int index, int64_t bytes, hp_error *error);
    void (*free)(int index, void *data);

    /* Waits for the work that was queued. The streams that it was given need not exist. */
    void (*close)(hp_gpu *gpu);
};

/* How many GPUs there are. If none, the error says why. */
int hp_gpu_count(hp_error *error);

/* Opens a GPU that can run the kernels, or else returns NULL and says why it cannot. */
hp_gpu *hp_gpu_open(int index, hp_error *error);

/* What the module exports. */
typedef struct {
    size_t layout; /* HP_GPU_MODULE_LAYOUT */
    hp_gpu *(*open)(int index, hp_error *error);
} hp_gpu_module;

#define HP_GPU_MODULE_LAYOUT (sizeof(hp_plan) << 20 | sizeof(hp_gpu_work) << 10 | sizeof(hp_gpu))

#endif
