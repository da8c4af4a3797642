/* Puts a chain of plans on a queue's stream. Failures are left in the queue. */
#ifndef HP_CUDA_RUN_H
#define HP_CUDA_RUN_H

#include "cuda/queue.h"
#include "cuda/session.h"

/* Takes the queue's `input` through the plans, to its `result`. If `tallies` is not NULL, this
 * fetches one for each plan, which waits for the device. */
void hp_queue_run(hp_gpu_queue *queue, const hp_plan *plans, int count, int64_t *tallies);

/* The same from the work's input to its result. */
void hp_queue_run_work(hp_gpu_queue *queue, const hp_gpu_work *work);

#endif
