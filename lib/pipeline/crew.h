/* Runs numbered pieces of work, one to a thread, and ends them in order. It keeps the memory of
 * those in flight within a budget. When that holds threads back, the pieces that run may use them.
 */
#ifndef HP_PIPELINE_CREW_H
#define HP_PIPELINE_CREW_H

#include <stdbool.h>
#include <stdint.h>

typedef struct hp_crew hp_crew;

/* One thread, with the piece that it is working on. */
typedef struct {
    hp_crew *crew;
    int64_t index;
    int64_t bytes; /* admitted */
} hp_hand;

typedef struct {
    int64_t count;
    int threads;
    int most_at_once; /* fewer pieces than threads share them out */
    bool takes_turns; /* a piece may call hp_crew_wait_turn after hp_crew_admit */
    void *(*work)(void *context, hp_hand *hand);
    /* Gets what `work` returned, for each piece in order and on one thread at a time. */
    void (*end)(void *context, void *result);
    void *context;
} hp_crew_plan;

void hp_crew_run(const hp_crew_plan *plan);

/* Waits until the piece may hold `bytes`, which it then has until it ends. Returns how many
 * threads it may use. */
int hp_crew_admit(hp_hand *hand, int64_t bytes);

/* Waits until all pieces before this one have ended. */
void hp_crew_wait_turn(const hp_hand *hand);

#endif
