/* Keeps the tables of plans on the device, so that a plan which runs again sends nothing. */
#ifndef HP_CUDA_TABLES_H
#define HP_CUDA_TABLES_H

#include "cuda/queue.h"

/* The device's copy of the next table of the plan under way, in 32-bit words. NULL gives NULL.
 * It is sent only the first time, so a plan must always ask for the same tables in one order. */
void *hp_queue_table(hp_gpu_queue *queue, const void *host, int64_t words);

/* The same if that table is on the device already. If not, this returns NULL and does nothing. */
void *hp_queue_known_table(hp_gpu_queue *queue, int64_t words);

/* After a run: frees the oldest tables of earlier runs, so that the rest are few and small. */
void hp_queue_trim_tables(hp_gpu_queue *queue);
void hp_queue_free_tables(hp_gpu_queue *queue);

#endif
