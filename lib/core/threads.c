#include "core/threads.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

#include "core/sizes.h"

typedef struct {
    void (*work)(void *context, int worker);
    void *context;
    atomic_int next_worker;
} team;

int hp_threads_available(void)
{
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        return HP_MAX_THREADS; /* it fails only where there are more than a cpu_set_t holds */
    return (int)hp_clamp(CPU_COUNT(&allowed), 1, HP_MAX_THREADS);
}

static void *start_worker(void *argument)
{
    team *shared = argument;
    shared->work(shared->context, atomic_fetch_add(&shared->next_worker, 1));
    return NULL;
}

void hp_threads_run(int count, void (*work)(void *context, int worker), void *context)
{
    team shared = {work, context, 1};
    pthread_t threads[HP_MAX_THREADS];
    int started = 0;
    while (started < hp_min(count, HP_MAX_THREADS) - 1 &&
           pthread_create(&threads[started], NULL, start_worker, &shared) == 0)
        started++;
    work(context, 0);
    while (started > 0)
        pthread_join(threads[--started], NULL);
}
