#include "pipeline/plan_cache.h"

#include <stdlib.h>
#include <string.h>

static bool are_equal(const hp_tensor *a, const hp_tensor *b)
{
    return memcmp(&a->shape, &b->shape, sizeof a->shape) == 0 && a->type == b->type &&
           a->interleaved == b->interleaved;
}

/* Compares all that job_plan.c takes from a reader. */
static bool plan_alike(const hp_reader *a, const hp_reader *b)
{
    return a->format == b->format && are_equal(&a->tensor, &b->tensor) &&
           are_equal(hp_reader_result(a), hp_reader_result(b)) &&
           hp_dims_equal(&a->dims, &b->dims) &&
           hp_reader_short_range(a) == hp_reader_short_range(b) &&
           strcmp(a->stored_type, b->stored_type) == 0 && a->flat == b->flat &&
           a->channels_last == b->channels_last && a->alpha == b->alpha &&
           a->premultiplied == b->premultiplied && a->orientation == b->orientation;
}

static bool plan_afresh(hp_plan_cache *cache, hp_job *job, const hp_codec *format)
{
    hp_plan_cache_free(cache);
    hp_job *copy = cache->planned = malloc(sizeof *copy);
    if (!copy)
        return hp_fail_memory(&job->error, "out of memory planning it");
    *copy = (hp_job){.recipe = job->recipe, .reader = job->reader};
    if (hp_job_plan(copy, format))
        return true;
    job->error = copy->error;
    hp_plan_cache_free(cache);
    return false;
}

bool hp_plan_cache_plan(hp_plan_cache *cache, hp_job *job, const hp_codec *format)
{
    if (job->recipe->fast_decode) /* planning then changes the reader */
        return hp_job_plan(job, format);
    bool known = cache->planned && cache->planned->format == format &&
                 plan_alike(&cache->planned->reader, &job->reader);
    if (!known && !plan_afresh(cache, job, format))
        return false;
    const hp_job *planned = cache->planned;
    job->format = format;
    job->dims = planned->dims;
    job->premultiplied = planned->premultiplied;
    job->chain = planned->chain;
    job->chain.arena = &job->arena;
    job->chain.warnings = &job->warnings;
    hp_warnings_add(&job->warnings, &planned->warnings);
    return true;
}

void hp_plan_cache_free(hp_plan_cache *cache)
{
    if (cache->planned)
        hp_arena_free(&cache->planned->arena);
    free(cache->planned);
    cache->planned = NULL;
}
