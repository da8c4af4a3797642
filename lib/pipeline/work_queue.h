/* Runs numbered units of work, one to a thread, and ends them in order. It keeps the memory of the
 * running units within a budget. Where that allows fewer units than threads, each unit may use
 * several. */
#ifndef HP_PIPELINE_WORK_QUEUE_H
#define HP_PIPELINE_WORK_QUEUE_H

#include <stdbool.h>
#include <stdint.h>

#include "core/threads.h"

typedef struct hp_work_queue hp_work_queue;

/* One thread, with the unit that it is running. It lasts until `work` returns. */
typedef struct {
    hp_work_queue *queue;
    int64_t index; /* of the unit, from 0 */
    int64_t bytes; /* of the budget that the unit holds */
    int thread;    /* from 0, under the list's `threads` */
    void *unit;    /* what the list's `next` returned */
    /* `work` may set this to the size of its result. While results that wait to be ended take much
     * memory, no further unit starts. */
    int64_t result_bytes;
} hp_worker;

typedef struct {
    int64_t count; /* of units; with `next`, the most that there can be */
    hp_pool *pool;
    int threads;
    int most_at_once; /* a limit on the running units, at least 1 */
    bool takes_turns; /* a unit may call hp_work_queue_wait_turn after hp_work_queue_admit */
    /* Optional, for units that are found on the way: returns the next one, or NULL if there is
     * none. It is called on one thread at a time, and other units run and end while it waits. */
    void *(*next)(void *context);
    /* Runs the worker's unit, on any thread. */
    void *(*work)(void *context, hp_worker *worker);
    /* Takes the `result` that `work` returned, for each unit in order and on one thread at a
     * time. */
    void (*end)(void *context, void *result);
    void *context;
} hp_work_list;

/* Runs all units of `list`, and returns when the last has ended. */
void hp_work_queue_run(const hp_work_list *list);

/* Waits until the worker's unit may hold `bytes`, in place of any that it held. It has them until
 * `work` returns. Returns how many threads the unit may use. */
int hp_work_queue_admit(hp_worker *worker, int64_t bytes);

/* What hp_work_queue_admit returns, unless the unit holds so much that fewer run side by side. */
int hp_work_queue_usual_threads(const hp_worker *worker);

/* Waits until all units before the worker's have ended. */
void hp_work_queue_wait_turn(const hp_worker *worker);

#endif
