#include "pipeline/work_queue.h"

#include <pthread.h>
#include <string.h>

#include "core/sizes.h"
#include "core/threads.h"

enum {
    WINDOW = 8192, /* how far work may run ahead of a slow unit, which bounds the results held */
    LEAST_BUDGET = 128 << 20,
    BUDGET_PER_THREAD = 48 << 20, /* a camera's photo, held whole to be turned upright */
    RESULT_BYTES_PER_THREAD = 4 << 20,
};

/* A unit from its start to its end. */
typedef struct {
    void *result;
    int32_t result_bytes;
    bool ready;
} slot;

struct hp_work_queue {
    const hp_work_list *list;
    int workers;
    int64_t budget;

    pthread_mutex_t starting; /* guards the next two, and is taken before `lock` */
    int64_t started;
    bool exhausted;

    pthread_mutex_t lock; /* guards the rest */
    pthread_cond_t changed;
    int64_t ended, bytes;
    int64_t waiting_bytes; /* of the results that are ready, and not being ended */
    bool ending;           /* a thread is calling `end` */
    slot *slots;           /* a ring of WINDOW */
};

/* Whoever finds the oldest unit ready ends it, and all that become ready meanwhile. */
static void end_ready_units(hp_work_queue *queue)
{
    if (queue->ending)
        return;
    queue->ending = true;
    while (queue->slots[queue->ended % WINDOW].ready) {
        slot *oldest = &queue->slots[queue->ended % WINDOW];
        queue->waiting_bytes -= oldest->result_bytes;
        if (oldest->result_bytes)
            pthread_cond_broadcast(&queue->changed);
        pthread_mutex_unlock(&queue->lock);
        queue->list->end(queue->list->context, oldest->result);
        pthread_mutex_lock(&queue->lock);
        oldest->ready = false;
        queue->ended++;
    }
    queue->ending = false;
}

/* Gives `worker` the next unit, once there is room for its result. False if there is none. */
static bool start_unit(hp_work_queue *queue, hp_worker *worker)
{
    const hp_work_list *list = queue->list;
    pthread_mutex_lock(&queue->starting);
    queue->exhausted |= queue->started == list->count;
    pthread_mutex_lock(&queue->lock);
    while (!queue->exhausted &&
           (queue->started - queue->ended == WINDOW ||
            queue->waiting_bytes > (int64_t)queue->workers * RESULT_BYTES_PER_THREAD))
        pthread_cond_wait(&queue->changed, &queue->lock);
    pthread_mutex_unlock(&queue->lock);
    if (!queue->exhausted && list->next)
        queue->exhausted = !(worker->unit = list->next(list->context));
    bool found = !queue->exhausted;
    worker->index = queue->started;
    queue->started += found;
    pthread_mutex_unlock(&queue->starting);
    return found;
}

static void work_through(void *context, int thread)
{
    hp_work_queue *queue = context;
    const hp_worker idle = {.queue = queue, .thread = thread};
    for (hp_worker worker = idle; start_unit(queue, &worker); worker = idle) {
        void *result = queue->list->work(queue->list->context, &worker);
        slot done = {result, (int32_t)hp_min(worker.result_bytes, INT32_MAX), true};
        pthread_mutex_lock(&queue->lock);
        queue->bytes -= worker.bytes;
        queue->slots[worker.index % WINDOW] = done;
        queue->waiting_bytes += done.result_bytes;
        end_ready_units(queue);
        pthread_cond_broadcast(&queue->changed);
        pthread_mutex_unlock(&queue->lock);
    }
}

void hp_work_queue_run(const hp_work_list *list)
{
    /* Only the slots that will be used are cleared, so a short list faults in few pages. */
    slot slots[WINDOW];
    memset(slots, 0, (hp_min(list->count, WINDOW - 1) + 1) * sizeof *slots);
    hp_work_queue queue = {
        .list = list,
        .slots = slots,
        .workers = (int)hp_clamp(list->count, 1, hp_min(list->threads, list->most_at_once)),
        .budget = hp_max(LEAST_BUDGET, (int64_t)list->threads * BUDGET_PER_THREAD),
        .starting = PTHREAD_MUTEX_INITIALIZER,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .changed = PTHREAD_COND_INITIALIZER};
    hp_pool_run(list->pool, queue.workers, work_through, &queue);
}

int hp_work_queue_admit(hp_worker *worker, int64_t bytes)
{
    hp_work_queue *queue = worker->queue;
    bytes = hp_min(bytes, queue->budget); /* a larger unit runs alone */
    pthread_mutex_lock(&queue->lock);
    queue->bytes -= worker->bytes;
    /* The oldest unit goes ahead anyway, since those that hold the memory may be waiting for it. */
    while (queue->bytes + bytes > queue->budget &&
           !(queue->list->takes_turns && worker->index == queue->ended))
        pthread_cond_wait(&queue->changed, &queue->lock);
    queue->bytes += worker->bytes = bytes;
    pthread_mutex_unlock(&queue->lock);
    int64_t side_by_side = hp_min(queue->workers, queue->budget / hp_max(bytes, 1));
    return queue->list->threads / (int)side_by_side;
}

int hp_work_queue_usual_threads(const hp_worker *worker)
{
    return worker->queue->list->threads / worker->queue->workers;
}

void hp_work_queue_wait_turn(const hp_worker *worker)
{
    hp_work_queue *queue = worker->queue;
    pthread_mutex_lock(&queue->lock);
    while (queue->ended < worker->index)
        pthread_cond_wait(&queue->changed, &queue->lock);
    pthread_mutex_unlock(&queue->lock);
}
