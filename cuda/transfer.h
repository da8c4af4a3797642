/* Copies between the host and the device. Each function is done with the host's side on return. */
#ifndef HP_CUDA_TRANSFER_H
#define HP_CUDA_TRANSFER_H

#include "cuda/queue.h"

void hp_queue_send(hp_gpu_queue *queue, void *device, const void *host, int64_t bytes);
void hp_queue_fetch(hp_gpu_queue *queue, const void *device, void *host, int64_t bytes);
void hp_queue_send_tensor(hp_gpu_queue *queue, const hp_gpu_tensor *to, const hp_view *whole);
void hp_queue_fetch_tensor(hp_gpu_queue *queue, const hp_gpu_tensor *from, const hp_view *whole);

#endif
