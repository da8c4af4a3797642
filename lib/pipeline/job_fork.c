/* Runs the fork that a job's chain starts from: see plan/fork.h. */
#include <string.h>

#include "pipeline/job.h"
#include "plan/fork.h"

/* Runs `part` in the place of the job's own chain. Its plans may belong to a cache, so what running
 * allocates goes to the job. */
static bool run_part(hp_job *job, const hp_chain *part, const hp_view *from, hp_view *to)
{
    hp_chain own = job->chain;
    job->chain = *part;
    job->chain.arena = own.arena;
    job->chain.warnings = own.warnings;
    bool ok = hp_job_run_whole(job, from, to);
    job->chain = own;
    return ok;
}

/* The place of `tensor` in the top left corners of the items of `joined`, from `item` on. */
static hp_view place_in(const hp_view *joined, const hp_tensor *tensor, int64_t item)
{
    int64_t height = joined->tensor.shape.h;
    hp_view place = *joined;
    place.tensor = *tensor;
    place.data = hp_view_row(joined, 0, item * height);
    place.capacity = hp_tensor_rows(tensor);
    place.item_gap = (height - tensor->shape.h) * joined->row_stride;
    place.uncached = false; /* the steps after the fork read it next */
    return place;
}

static bool has_gaps(const hp_fork *fork)
{
    int64_t made = 0;
    for (int i = 0; i < fork->count; i++)
        made += hp_shape_count(&fork->branches[i].tensor.shape);
    return made < hp_shape_count(&fork->joined.shape);
}

const hp_view *hp_job_run_fork(hp_job *job, const hp_view *from)
{
    const hp_fork *fork = job->chain.fork;
    int64_t rows = hp_tensor_rows(&fork->joined), item = 0;
    bool is_ready = from && !fork->trunk.count && !fork->trunk.fork;
    hp_view picture = is_ready ? *from : (hp_view){0};
    hp_view *joined = hp_arena_alloc(&job->arena, 1, sizeof *joined, &job->error);
    if (!joined || !hp_view_alloc(joined, &fork->joined, rows, &job->arena, &job->error) ||
        !(is_ready || run_part(job, &fork->trunk, from, &picture)))
        return NULL;
    for (int64_t plane = 0; has_gaps(fork) && plane < hp_tensor_planes(&fork->joined); plane++)
        memset(hp_view_row(joined, plane, 0), 0, rows * joined->row_stride);
    for (const hp_chain *branch = fork->branches; branch < fork->branches + fork->count; branch++) {
        hp_view place = place_in(joined, &branch->tensor, item);
        if (!run_part(job, branch, &picture, &place))
            return NULL;
        item += branch->tensor.shape.n;
    }
    return joined;
}
