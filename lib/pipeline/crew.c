#include "pipeline/crew.h"

#include <pthread.h>

#include "core/sizes.h"
#include "core/threads.h"

enum {
    WINDOW = 8192, /* how far work may run ahead of a slow piece, which bounds the results held */
    LEAST_BUDGET = 128 << 20,
    BUDGET_PER_THREAD = 48 << 20, /* a camera's photo, held whole to be turned upright */
};

struct hp_crew {
    const hp_crew_plan *plan;
    int workers;
    int64_t budget;

    pthread_mutex_t lock; /* guards the rest */
    pthread_cond_t changed;
    int64_t started, ended, bytes;
    bool ending; /* a thread is calling `end` */
    void *results[WINDOW];
    bool ready[WINDOW];
};

/* Whoever finds the oldest piece ready ends it, and all that become ready meanwhile. */
static void end_ready_pieces(hp_crew *crew)
{
    if (crew->ending)
        return;
    crew->ending = true;
    while (crew->ready[crew->ended % WINDOW]) {
        int64_t slot = crew->ended % WINDOW;
        pthread_mutex_unlock(&crew->lock);
        crew->plan->end(crew->plan->context, crew->results[slot]);
        pthread_mutex_lock(&crew->lock);
        crew->ready[slot] = false;
        crew->ended++;
    }
    crew->ending = false;
}

static void work_through(void *context, int worker)
{
    (void)worker;
    hp_crew *crew = context;
    pthread_mutex_lock(&crew->lock);
    while (crew->started < crew->plan->count) {
        if (crew->started - crew->ended == WINDOW) {
            pthread_cond_wait(&crew->changed, &crew->lock);
            continue;
        }
        hp_hand hand = {crew, crew->started++, 0};
        pthread_mutex_unlock(&crew->lock);
        void *result = crew->plan->work(crew->plan->context, &hand);
        pthread_mutex_lock(&crew->lock);
        crew->bytes -= hand.bytes;
        crew->results[hand.index % WINDOW] = result;
        crew->ready[hand.index % WINDOW] = true;
        end_ready_pieces(crew);
        pthread_cond_broadcast(&crew->changed);
    }
    pthread_mutex_unlock(&crew->lock);
}

void hp_crew_run(const hp_crew_plan *plan)
{
    hp_crew crew = {.plan = plan,
                    .workers =
                        (int)hp_clamp(plan->count, 1, hp_min(plan->threads, plan->most_at_once)),
                    .budget = hp_max(LEAST_BUDGET, (int64_t)plan->threads * BUDGET_PER_THREAD),
                    .lock = PTHREAD_MUTEX_INITIALIZER,
                    .changed = PTHREAD_COND_INITIALIZER};
    hp_threads_run(crew.workers, work_through, &crew);
}

int hp_crew_admit(hp_hand *hand, int64_t bytes)
{
    hp_crew *crew = hand->crew;
    bytes = hp_min(bytes, crew->budget); /* a larger piece runs alone */
    pthread_mutex_lock(&crew->lock);
    crew->bytes -= hand->bytes;
    /* Those that hold the memory may be waiting for the oldest. */
    while (crew->bytes + bytes > crew->budget &&
           !(crew->plan->takes_turns && hand->index == crew->ended))
        pthread_cond_wait(&crew->changed, &crew->lock);
    crew->bytes += hand->bytes = bytes;
    pthread_mutex_unlock(&crew->lock);
    int64_t side_by_side = hp_min(crew->workers, crew->budget / hp_max(bytes, 1));
    return crew->plan->threads / (int)side_by_side;
}

void hp_crew_wait_turn(const hp_hand *hand)
{
    hp_crew *crew = hand->crew;
    pthread_mutex_lock(&crew->lock);
    while (crew->ended < hand->index)
        pthread_cond_wait(&crew->changed, &crew->lock);
    pthread_mutex_unlock(&crew->lock);
}
