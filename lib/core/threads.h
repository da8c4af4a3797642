/* A pool of threads that wait between uses. */
#ifndef HP_CORE_THREADS_H
#define HP_CORE_THREADS_H

#include <pthread.h>
#include <stdbool.h>
#include <sys/types.h>

enum { HP_MAX_THREADS = 1024 };

/* The processors that this process may use, at most HP_MAX_THREADS. */
int hp_threads_available(void);

/* Starts zeroed, and must not move once it has been used. A thread is started when one is first
 * needed. It takes no signals, works in the C locale, and has the floating-point mode of the thread
 * that needed it. After fork, the child's pool starts new threads. */
typedef struct {
    pid_t owner;          /* the process that the threads belong to; in any other they are gone */
    pthread_mutex_t lock; /* guards the rest */
    pthread_cond_t wanted, finished;
    struct hp_team *teams; /* the calls of hp_pool_run that are under way */
    int vacancies;         /* how many more workers they could use */
    int idle, started;     /* counts of threads, including those that are just being started */
    bool closing;
    int joinable; /* how many of `threads` are set */
    pthread_t threads[HP_MAX_THREADS];
} hp_pool;

/* Calls work(context, worker) for workers 0 to count - 1 at once, and waits for them. Worker 0 is
 * the calling thread. A worker that has not begun by the time that one returns is left out, so
 * workers must take their work from a shared queue.
 *
 * Workers may call this too. Apart from them, one thread may use the pool at a time. With a count
 * of 1, `pool` may be NULL. */
void hp_pool_run(hp_pool *pool, int count, void (*work)(void *context, int worker), void *context);

/* Ends the threads. No call may be under way. */
void hp_pool_close(hp_pool *pool);

#endif
