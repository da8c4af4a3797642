/* Runs numbered pieces of work, one to a thread, and ends them in order. It keeps the memory of
 * those in flight within a budget. When that holds threads back, the pieces that run may use them.
 */
#ifndef HP_PIPELINE_WORK_QUEUE_H
#define HP_PIPELINE_WORK_QUEUE_H

#include <stdbool.h>
#include <stdint.h>

#include "core/threads.h"

typedef struct hp_work_queue hp_work_queue;

/* One thread, with the piece that it is working on. */
typedef struct {
    hp_work_queue *queue;
    int64_t index;
    int64_t bytes; /* admitted */
} hp_worker;

typedef struct {
    int64_t count;
    hp_pool *pool;
    int threads;
    int most_at_once; /* fewer pieces than threads share them out */
    bool takes_turns; /* a piece may call hp_work_queue_wait_turn after hp_work_queue_admit */
    void *(*work)(void *context, hp_worker *worker);
    /* Gets what `work` returned, for each piece in order and on one thread at a time. */
    void (*end)(void *context, void *result);
    void *context;
} hp_work_list;

void hp_work_queue_run(const hp_work_list *plan);

/* Waits until the piece may hold `bytes`, which it then has until it ends. Returns how many
 * threads it may use. */
int hp_work_queue_admit(hp_worker *worker, int64_t bytes);

/* Waits until all pieces before this one have ended. */
void hp_work_queue_wait_turn(const hp_worker *worker);

#endif
