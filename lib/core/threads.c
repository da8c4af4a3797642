#include "core/threads.h"

#include <locale.h>
#include <sched.h>
#include <signal.h>
#include <unistd.h>

#include "core/sizes.h"

/* One call of hp_pool_run. */
typedef struct hp_team {
    void (*work)(void *context, int worker);
    void *context;
    int count, joined; /* how many workers it may have, and how many have begun */
    int working;       /* how many of the pool's threads are still in `work` */
    struct hp_team *next;
} hp_team;

int hp_threads_available(void)
{
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        return HP_MAX_THREADS; /* it fails only where there are more than a cpu_set_t holds */
    return (int)hp_clamp(CPU_COUNT(&allowed), 1, HP_MAX_THREADS);
}

/* Call it with the lock held. */
static void work_for(hp_pool *pool, hp_team *team)
{
    int worker = team->joined++;
    team->working++;
    pool->vacancies--;
    pool->idle--;
    pthread_mutex_unlock(&pool->lock);
    team->work(team->context, worker);
    pthread_mutex_lock(&pool->lock);
    pool->idle++;
    if (--team->working == 0)
        pthread_cond_broadcast(&pool->finished);
}

static void *serve(void *argument)
{
    hp_pool *pool = argument;
    locale_t c_locale = newlocale(LC_ALL_MASK, "C", NULL);
    locale_t inherited = uselocale(c_locale);
    pthread_mutex_lock(&pool->lock);
    while (!pool->closing) {
        hp_team *team = pool->teams;
        while (team && team->joined == team->count)
            team = team->next;
        if (team)
            work_for(pool, team);
        else
            pthread_cond_wait(&pool->wanted, &pool->lock);
    }
    pthread_mutex_unlock(&pool->lock);
    uselocale(inherited);
    if (c_locale)
        freelocale(c_locale);
    return NULL;
}

/* Under musl a thread's stack is 128 KiB, and copying a file's attributes alone takes that. */
static bool create_thread(pthread_t *thread, hp_pool *pool)
{
    enum { LEAST_STACK_BYTES = 1 << 20 };
    pthread_attr_t attributes;
    size_t bytes;
    pthread_attr_init(&attributes);
    pthread_attr_getstacksize(&attributes, &bytes);
    if (bytes < LEAST_STACK_BYTES)
        pthread_attr_setstacksize(&attributes, LEAST_STACK_BYTES);
    bool ok = pthread_create(thread, &attributes, serve, pool) == 0;
    pthread_attr_destroy(&attributes);
    return ok;
}

/* Call it with the lock held. It lets go of that while it starts the thread. Returns false if the
 * system refuses. */
static bool start_thread(hp_pool *pool)
{
    /* A fault must still reach its handler, on the thread where it happens. */
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL};
    sigset_t blocked, before;
    sigfillset(&blocked);
    for (int i = 0; i < HP_COUNT(faults); i++)
        sigdelset(&blocked, faults[i]);

    pool->started++;
    pool->idle++;
    pthread_mutex_unlock(&pool->lock);
    pthread_t thread;
    pthread_sigmask(SIG_BLOCK, &blocked, &before);
    bool ok = create_thread(&thread, pool);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_mutex_lock(&pool->lock);
    if (ok) {
        pool->threads[pool->joinable++] = thread;
    } else {
        pool->started--;
        pool->idle--;
    }
    return ok;
}

void hp_pool_run(hp_pool *pool, int count, void (*work)(void *context, int worker), void *context)
{
    if (count <= 1) {
        work(context, 0);
        return;
    }
    /* A child of fork has none of the threads, and one of them may have held the lock. */
    pid_t process = getpid();
    if (pool->owner != process)
        *pool = (hp_pool){process, PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER,
                          PTHREAD_COND_INITIALIZER};

    pthread_mutex_lock(&pool->lock);
    hp_team team = {work, context, count, .joined = 1, .next = pool->teams};
    pool->teams = &team;
    pool->vacancies += count - 1;
    for (int i = 0; i < hp_min(count - 1, pool->idle); i++)
        pthread_cond_signal(&pool->wanted);
    while (pool->idle < pool->vacancies && pool->started < HP_MAX_THREADS && start_thread(pool))
        continue;
    pthread_mutex_unlock(&pool->lock);

    work(context, 0);

    pthread_mutex_lock(&pool->lock);
    hp_team **link = &pool->teams;
    while (*link != &team)
        link = &(*link)->next;
    *link = team.next;
    pool->vacancies -= count - team.joined;
    while (team.working > 0)
        pthread_cond_wait(&pool->finished, &pool->lock);
    pthread_mutex_unlock(&pool->lock);
}

void hp_pool_close(hp_pool *pool)
{
    if (pool->owner != getpid())
        return;
    pthread_mutex_lock(&pool->lock);
    pool->closing = true;
    pthread_cond_broadcast(&pool->wanted);
    pthread_mutex_unlock(&pool->lock);
    while (pool->joinable > 0)
        pthread_join(pool->threads[--pool->joinable], NULL);
    pool->owner = 0;
}
