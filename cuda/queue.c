#include "cuda/queue.h"

#include <inttypes.h>

bool hp_queue_check(hp_gpu_queue *queue, cudaError_t status)
{
    if (status != cudaSuccess && !queue->failed) {
        queue->failed = true;
        hp_error_set(&queue->error, NULL, "cuda:%d failed: %s; try %s", queue->gpu->index,
                     cudaGetErrorString(status),
                     queue->gpu->in_library ? "the CPU" : "--device cpu");
    }
    return !queue->failed;
}

void hp_queue_start(hp_gpu_queue *queue)
{
    hp_queue_check(queue, cudaStreamCreateWithFlags(&queue->own, cudaStreamNonBlocking));
    hp_queue_check(queue, cudaEventCreateWithFlags(&queue->done, cudaEventDisableTiming));
    for (int i = 0; i < 2 && !queue->failed; i++) {
        hp_queue_check(queue, cudaMallocHost((void **)&queue->stage[i].pinned, HP_STAGE_BYTES));
        hp_queue_check(queue,
                       cudaEventCreateWithFlags(&queue->stage[i].done, cudaEventDisableTiming));
    }
}

void hp_queue_stop(hp_gpu_queue *queue)
{
    for (int i = 0; i < HP_BUFFERS; i++)
        hp_queue_free(queue, queue->buffer[i].data);
    hp_queue_check(queue, cudaStreamSynchronize(queue->stream));
    for (int i = 0; i < 2; i++) {
        hp_queue_check(queue, cudaFreeHost(queue->stage[i].pinned));
        if (queue->stage[i].done)
            hp_queue_check(queue, cudaEventDestroy(queue->stage[i].done));
    }
    if (queue->done)
        hp_queue_check(queue, cudaEventDestroy(queue->done));
    hp_queue_check(queue, cudaStreamDestroy(queue->own));
}

void *hp_queue_alloc(hp_gpu_queue *queue, int64_t bytes)
{
    if (queue->failed)
        return NULL;
    void *data = NULL;
    cudaError_t status = queue->gpu->has_pools ? cudaMallocAsync(&data, bytes, queue->stream)
                                               : cudaMalloc(&data, bytes);
    if (status == cudaErrorMemoryAllocation) {
        queue->failed = true;
        hp_error_set(&queue->error, NULL,
                     "cuda:%d is out of memory, with %" PRId64 " MiB more needed; %s",
                     queue->gpu->index, hp_div_up(bytes, 1 << 20),
                     queue->gpu->in_library ? "free some of it, or use the CPU"
                                            : "use --device cpu, or for a batch fewer --threads");
        queue->error.out_of_memory = queue->gpu->in_library;
    }
    return hp_queue_check(queue, status) ? data : NULL;
}

void hp_queue_free(hp_gpu_queue *queue, void *data)
{
    if (!data)
        return;
    if (queue->gpu->has_pools) {
        hp_queue_check(queue, cudaFreeAsync(data, queue->stream));
    } else {
        hp_queue_check(queue, cudaStreamSynchronize(queue->stream));
        hp_queue_check(queue, cudaFree(data));
    }
}

void *hp_queue_buffer(hp_gpu_queue *queue, hp_gpu_buffer which, int64_t bytes)
{
    int64_t held = queue->buffer[which].bytes;
    if (!queue->failed && (queue->gpu->test_mode.exact ? bytes != held : bytes > held)) {
        hp_queue_free(queue, queue->buffer[which].data);
        queue->buffer[which].data = hp_queue_alloc(queue, bytes);
        queue->buffer[which].bytes = bytes;
    }
    if (bytes > queue->buffer[which].bytes / 2)
        queue->buffer[which].run = queue->runs;
    return queue->failed ? NULL : queue->buffer[which].data;
}

void hp_queue_trim_buffers(hp_gpu_queue *queue)
{
    enum { SMALL_BYTES = 4 << 20, PATIENCE = 64 };
    for (int i = 0; i < HP_BUFFERS; i++) {
        if (queue->buffer[i].bytes <= SMALL_BYTES || queue->runs - queue->buffer[i].run < PATIENCE)
            continue;
        hp_queue_free(queue, queue->buffer[i].data);
        queue->buffer[i].data = NULL;
        queue->buffer[i].bytes = 0;
    }
}

hp_gpu_tensor hp_gpu_tensor_of(const hp_tensor *tensor)
{
    hp_shape rows = tensor->shape;
    if (tensor->interleaved) {
        rows.w *= rows.c;
        rows.c = 1;
    }
    hp_gpu_tensor made = {NULL, tensor->type, rows.n, rows.c, rows.d, rows.h, rows.w};
    made.pitch = rows.w = hp_round_up(rows.w, HP_GPU_ROW_STEP);
    made.samples = hp_shape_count(&rows);
    return made;
}

hp_gpu_tensor hp_queue_tensor(hp_gpu_queue *queue, hp_gpu_buffer which, const hp_tensor *tensor)
{
    hp_gpu_tensor made = hp_gpu_tensor_of(tensor);
    made.data = hp_queue_buffer(queue, which, hp_mul(made.samples, hp_type_bytes(made.type)));
    return made;
}
