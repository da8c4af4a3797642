#include "plan/fork.h"

static hp_chain without_plans(const hp_chain *chain)
{
    hp_chain copy = *chain;
    copy.plans = NULL;
    copy.count = copy.room = 0;
    copy.fork = NULL;
    return copy;
}

hp_fork *hp_fork_begin(const hp_chain *chain, int count, hp_error *error)
{
    hp_fork *fork = hp_arena_alloc(chain->arena, 1, sizeof *fork, error);
    hp_chain *branches = fork ? hp_arena_alloc(chain->arena, count, sizeof *branches, error) : NULL;
    if (!branches)
        return NULL;
    *fork = (hp_fork){*chain, branches, count};
    for (int i = 0; i < count; i++)
        branches[i] = without_plans(chain);
    return fork;
}

bool hp_fork_join(hp_chain *chain, hp_fork *fork, int64_t least_items, hp_error *error)
{
    hp_tensor joined = fork->branches[0].tensor;
    bool alike = true;
    for (int i = 1; i < fork->count; i++) {
        const hp_tensor *more = &fork->branches[i].tensor;
        joined.shape.n += more->shape.n;
        joined.shape.w = hp_max(joined.shape.w, more->shape.w);
        joined.shape.h = hp_max(joined.shape.h, more->shape.h);
        alike &= more->type == joined.type;
    }
    joined.shape.n = hp_max(joined.shape.n, least_items);
    joined.type = alike ? joined.type : chain->dtype;
    for (int i = 0; !alike && i < fork->count; i++)
        if (!hp_chain_store(&fork->branches[i], joined.type, false, error))
            return false;
    fork->joined = joined;
    *chain = without_plans(fork->branches);
    chain->tensor = joined;
    chain->fork = fork;
    chain->rank = 4;
    chain->cut = NULL;
    chain->description.matrix = (hp_matrix){0};
    chain->touched = true;
    return hp_samples_check(hp_shape_count(&joined.shape), "output", error);
}
