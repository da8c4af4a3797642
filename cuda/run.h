/* Puts one input's work on a queue's stream. */
#ifndef HP_CUDA_RUN_H
#define HP_CUDA_RUN_H

#include "cuda/queue.h"

/* Failures are left in the queue. */
void hp_queue_run(hp_gpu_queue *queue, const hp_gpu_work *work);

#endif
