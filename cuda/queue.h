/* A queue: the buffers that one run at a time works in, and the stream that it works on.
 *
 * The first failure sticks: later calls do nothing and return NULL, and no kernel is launched. */
#ifndef HP_CUDA_QUEUE_H
#define HP_CUDA_QUEUE_H

#include <cuda_runtime_api.h>

#include "cuda/gpu.h"

/* Rows are padded to a multiple of this many samples, so that a thread can load and store a whole
 * aligned vector anywhere in a row. What the padding holds means nothing. */
enum { HP_GPU_ROW_STEP = 8 };

enum { HP_STAGE_BYTES = 2 << 20 };

/* N, C, D, H rows in that order. An interleaved tensor has one channel of W * C samples. */
typedef struct {
    void *data;
    hp_type type;
    int64_t n, c, d, h, w;
    int64_t pitch, samples; /* of a row and of the whole, padding included */
} hp_gpu_tensor;

typedef enum {
    HP_BUFFER_INPUT,
    HP_BUFFER_EVEN, /* plans write these two in turn */
    HP_BUFFER_ODD,
    HP_BUFFER_BETWEEN, /* two passes of one plan */
    HP_BUFFER_TALLIES,
    HP_BUFFERS
} hp_gpu_buffer;

typedef struct hp_gpu_queue hp_gpu_queue;
struct hp_gpu_queue {
    hp_gpu *gpu;
    hp_gpu_queue *next;       /* among those that are idle */
    cudaStream_t stream, own; /* a run's stream is the queue's own, or the caller's */
    cudaEvent_t done;         /* follows the last run, on whatever stream */
    bool failed;
    hp_error error;

    /* The host fills or empties one while the other is in flight. */
    struct {
        uint8_t *pinned;
        cudaEvent_t done;
    } stage[2];
    int current;
    int64_t staged; /* the bytes of the current stage that are in use */

    struct {
        void *data;
        int64_t bytes;
        int64_t run; /* the last that needed over half of it */
    } buffer[HP_BUFFERS];

    struct hp_gpu_table *tables; /* on the device; the last one used comes first */
    int64_t runs;                /* of chains, so far */
    const hp_plan *plan;         /* under way */
    int plan_tables;             /* how many it has asked for */
};

/* How a tensor lies in a buffer, without the data. */
hp_gpu_tensor hp_gpu_tensor_of(const hp_tensor *tensor);

/* Stopping waits for the stream. The tables must have been freed. */
void hp_queue_start(hp_gpu_queue *queue);
void hp_queue_stop(hp_gpu_queue *queue);

/* Notes a status that is a failure. Returns whether the queue is still sound. */
bool hp_queue_check(hp_gpu_queue *queue, cudaError_t status);

/* Device memory comes and goes in the stream's order, so neither of these waits unless the GPU has
 * no memory pools. NULL may be freed, and freeing still works after a failure. */
void *hp_queue_alloc(hp_gpu_queue *queue, int64_t bytes);
void hp_queue_free(hp_gpu_queue *queue, void *data);

/* One of the queue's buffers, with room for that much. Its earlier contents are lost. */
void *hp_queue_buffer(hp_gpu_queue *queue, hp_gpu_buffer which, int64_t bytes);
hp_gpu_tensor hp_queue_tensor(hp_gpu_queue *queue, hp_gpu_buffer which, const hp_tensor *tensor);

/* Frees the large buffers that the last few dozen runs have had no need of. */
void hp_queue_trim_buffers(hp_gpu_queue *queue);

#endif
