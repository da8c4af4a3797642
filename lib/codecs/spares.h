/* Decoders that are not in use, for a reader whose calls come from several threads. */
#ifndef HP_CODECS_SPARES_H
#define HP_CODECS_SPARES_H

#include <pthread.h>

/* The first field of such a decoder. */
typedef struct hp_spare {
    struct hp_spare *next;
} hp_spare;

/* Start `lock` as PTHREAD_MUTEX_INITIALIZER. */
typedef struct {
    pthread_mutex_t lock;
    hp_spare *first;
} hp_spares;

/* NULL if there is none. */
static inline void *hp_spares_take(hp_spares *spares)
{
    pthread_mutex_lock(&spares->lock);
    hp_spare *spare = spares->first;
    if (spare)
        spares->first = spare->next;
    pthread_mutex_unlock(&spares->lock);
    return spare;
}

static inline void hp_spares_put(hp_spares *spares, hp_spare *spare)
{
    pthread_mutex_lock(&spares->lock);
    spare->next = spares->first;
    spares->first = spare;
    pthread_mutex_unlock(&spares->lock);
}

#endif
