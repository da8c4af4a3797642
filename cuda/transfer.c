/* All copies pass through a queue's two pinned stages. */
#include "cuda/transfer.h"

#include <string.h>

/* The host's side of a copy: the rows of a view, `pitch` bytes apart on the device. */
typedef struct {
    hp_view view;
    int64_t row_bytes, pitch;
} host_rows;

static host_rows rows_of_tensor(const hp_view *whole, const hp_gpu_tensor *device)
{
    return (host_rows){*whole, hp_tensor_row_bytes(&whole->tensor),
                       device->pitch * hp_type_bytes(device->type)};
}

static host_rows one_row(const void *data, int64_t bytes)
{
    hp_view view = {.tensor = {{1, 1, 1, 1, bytes}, HP_U8}, .data = (void *)data, .capacity = 1};
    return (host_rows){view, bytes, bytes};
}

/* Moves the device's bytes `part` between the host's rows and a stage. */
static void shuttle(const host_rows *host, hp_range part, uint8_t *stage, bool to_stage)
{
    int64_t height = host->view.tensor.shape.h, planes = hp_tensor_planes(&host->view.tensor);
    for (int64_t row = part.first / host->pitch; row * host->pitch < part.end; row++) {
        int64_t start = row * host->pitch, first = hp_max(start, part.first);
        int64_t bytes = hp_min(start + host->row_bytes, part.end) - first, plane = row / height;
        if (bytes <= 0)
            continue;
        uint8_t *own =
            hp_view_row(&host->view, plane % planes, plane / planes * height + row % height) +
            (first - start);
        uint8_t *staged = stage + (first - part.first);
        memcpy(to_stage ? staged : own, to_stage ? own : staged, bytes);
    }
}

/* Leaves the current stage to the stream, and waits until the stream is done with the other. */
static bool swap_stages(hp_gpu_queue *queue)
{
    hp_queue_check(queue, cudaEventRecord(queue->stage[queue->current].done, queue->stream));
    queue->current ^= 1;
    queue->staged = 0;
    return hp_queue_check(queue, cudaEventSynchronize(queue->stage[queue->current].done));
}

/* Small tables share a stage, so that sending them seldom waits for the device. */
static void send(hp_gpu_queue *queue, uint8_t *device, const host_rows *host, int64_t bytes)
{
    for (int64_t done = 0; done < bytes && !queue->failed;) {
        int64_t piece = hp_min(bytes - done, HP_STAGE_BYTES);
        if (queue->staged + piece > HP_STAGE_BYTES && !swap_stages(queue))
            return;
        uint8_t *stage = queue->stage[queue->current].pinned + queue->staged;
        shuttle(host, (hp_range){done, done + piece}, stage, true);
        hp_queue_check(queue, cudaMemcpyAsync(device + done, stage, piece, cudaMemcpyHostToDevice,
                                              queue->stream));
        queue->staged += hp_round_up(piece, HP_ALIGNMENT);
        done += piece;
    }
}

/* Each round asks for a piece, and unpacks the one before while that is in flight. Earlier sends
 * are ahead on the stream, so the stages are free by the time that a piece arrives. */
static void fetch(hp_gpu_queue *queue, const uint8_t *device, const host_rows *host, int64_t bytes)
{
    for (hp_range before = {0, 0}; before.first < bytes && !queue->failed;) {
        hp_range next = {before.end, hp_min(before.end + HP_STAGE_BYTES, bytes)};
        if (next.first < next.end)
            hp_queue_check(queue, cudaMemcpyAsync(queue->stage[queue->current].pinned,
                                                  device + next.first, next.end - next.first,
                                                  cudaMemcpyDeviceToHost, queue->stream));
        if (swap_stages(queue))
            shuttle(host, before, queue->stage[queue->current].pinned, false);
        before = next;
    }
}

void hp_queue_send(hp_gpu_queue *queue, void *device, const void *host, int64_t bytes)
{
    host_rows rows = one_row(host, bytes);
    send(queue, device, &rows, bytes);
}

void hp_queue_fetch(hp_gpu_queue *queue, const void *device, void *host, int64_t bytes)
{
    host_rows rows = one_row(host, bytes);
    fetch(queue, device, &rows, bytes);
}

void hp_queue_send_tensor(hp_gpu_queue *queue, const hp_gpu_tensor *to, const hp_view *whole)
{
    host_rows rows = rows_of_tensor(whole, to);
    send(queue, to->data, &rows, to->samples * hp_type_bytes(to->type));
}

void hp_queue_fetch_tensor(hp_gpu_queue *queue, const hp_gpu_tensor *from, const hp_view *whole)
{
    host_rows rows = rows_of_tensor(whole, from);
    fetch(queue, from->data, &rows, from->samples * hp_type_bytes(from->type));
}
