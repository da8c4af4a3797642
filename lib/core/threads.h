/* Running one function on several threads. */
#ifndef HP_CORE_THREADS_H
#define HP_CORE_THREADS_H

enum { HP_MAX_THREADS = 1024 };

/* The processors that this process may use, at most HP_MAX_THREADS. */
int hp_threads_available(void);

/* Calls work(context, worker) for workers 0 to count - 1 at once and waits for them all. Worker 0
 * is the calling thread. Those that the system will not start are left out, so workers must take
 * their work from a shared queue. */
void hp_threads_run(int count, void (*work)(void *context, int worker), void *context);

#endif
