/* A place where a chain runs several others on one picture, and goes on with all their items, as
 * when a model takes a picture's tiles and also its thumbnail. */
#ifndef HP_PLAN_FORK_H
#define HP_PLAN_FORK_H

#include "plan/chain.h"

typedef struct hp_fork {
    hp_chain trunk;     /* makes the picture */
    hp_chain *branches; /* each starts from that picture */
    int count;
    hp_tensor joined; /* the branches' items in order, with zeros below, beside and after them */
} hp_fork;

/* Makes the chain so far the trunk of `count` empty branches, for the caller to add steps to. */
hp_fork *hp_fork_begin(const hp_chain *chain, int count, hp_error *error);

/* Starts `chain` afresh from the joined items, of which there are at least `least_items`. */
bool hp_fork_join(hp_chain *chain, hp_fork *fork, int64_t least_items, hp_error *error);

#endif
