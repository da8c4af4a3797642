/* A queue's stream, staging and device buffers, for the rest of the back end.
 *
 * Work is only put on the stream; hp_queue_finish waits for it. The first failure sticks: later
 * calls do nothing and return NULL, no kernel is launched, and hp_queue_finish reports it. */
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
} hp_buffer;

/* A side input that is on the device for good. */
typedef struct hp_kept {
    struct hp_kept *next;
    const float *host;
    float *device;
} hp_kept;

struct hp_gpu_queue {
    hp_gpu *gpu;
    hp_gpu_queue *next; /* among those that are idle */
    const hp_kept *kept;
    cudaStream_t stream;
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
    hp_gpu_tensor input, result;

    struct hp_gpu_table *tables; /* on the device; the last one used comes first */
    int64_t runs;                /* of chains, so far */
    const hp_plan *plan;         /* under way */
    int plan_tables;             /* how many it has asked for */
};

/* How a tensor lies in a buffer, without the data. */
hp_gpu_tensor hp_gpu_tensor_of(const hp_tensor *tensor);

/* Both expect the queue's device to be the thread's current one. */
void hp_queue_start(hp_gpu_queue *queue);
void hp_queue_stop(hp_gpu_queue *queue);

/* Notes a status that is a failure. Returns whether the queue is still sound. */
bool hp_queue_check(hp_gpu_queue *queue, cudaError_t status);

bool hp_queue_finish(hp_gpu_queue *queue, hp_error *error);

/* Device memory comes and goes in the stream's order, so neither of these waits unless the GPU has
 * no memory pools. NULL may be freed, and freeing still works after a failure. */
void *hp_queue_alloc(hp_gpu_queue *queue, int64_t bytes);
void hp_queue_free(hp_gpu_queue *queue, void *data);

/* One of the queue's buffers, with room for that much. Its earlier contents are lost. */
void *hp_queue_buffer(hp_gpu_queue *queue, hp_buffer which, int64_t bytes);
hp_gpu_tensor hp_queue_tensor(hp_gpu_queue *queue, hp_buffer which, const hp_tensor *tensor);

/* Frees the large buffers that the last few dozen runs have had no need of. */
void hp_queue_trim_buffers(hp_gpu_queue *queue);

/* Copies through the stages. The host's side is done with on return. */
void hp_queue_send(hp_gpu_queue *queue, void *device, const void *host, int64_t bytes);
void hp_queue_fetch(hp_gpu_queue *queue, const void *device, void *host, int64_t bytes);
void hp_queue_send_tensor(hp_gpu_queue *queue, const hp_gpu_tensor *to, const hp_view *whole);
void hp_queue_fetch_tensor(hp_gpu_queue *queue, const hp_gpu_tensor *from, const hp_view *whole);

/* The device's copy of the next table of the plan under way, in 32-bit words. NULL gives NULL.
 * It is sent only the first time, so a plan must always ask for the same tables in one order. */
void *hp_queue_table(hp_gpu_queue *queue, const void *host, int64_t words);

/* The same if that table is on the device already. If not, this returns NULL and does nothing. */
void *hp_queue_known_table(hp_gpu_queue *queue, int64_t words);

/* After a run: frees the oldest tables of earlier runs, so that the rest are few and small. */
void hp_queue_trim_tables(hp_gpu_queue *queue);
void hp_queue_free_tables(hp_gpu_queue *queue);

#endif
