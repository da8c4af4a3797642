#include "plan/fork.h"

#include "plan/remap.h"

static hp_chain without_plans(const hp_chain *chain)
{
    hp_chain copy = *chain;
    copy.plans = NULL;
    copy.count = copy.room = 0;
    copy.fork = NULL;
    return copy;
}

/* Only a plan copies samples from one whole tensor to another, so each chain here needs at least
 * one. */
static bool copy_if_empty(hp_chain *chain, hp_error *error)
{
    return chain->count || hp_remap_append(chain, chain->tensor.shape, NULL, error);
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
    for (hp_chain *branch = fork->branches; branch < fork->branches + fork->count; branch++)
        if (!(alike || hp_chain_store(branch, joined.type, false, error)) ||
            !copy_if_empty(branch, error))
            return false;
    fork->joined = joined;
    *chain = without_plans(fork->branches);
    chain->tensor = joined;
    chain->fork = fork;
    chain->rank = 4;
    chain->tiled = NULL;
    chain->description.matrix = (hp_matrix){0};
    chain->touched = true;
    return hp_samples_check(hp_shape_count(&joined.shape), "output", error) &&
           copy_if_empty(chain, error);
}
