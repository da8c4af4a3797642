#include "pipeline/plan_cache.h"

#include <stddef.h>
#include <stdlib.h>
#include <string.h>

typedef struct hp_cached_plan {
    uint64_t serial; /* of the job's recipe, which may be gone */
    hp_job job;      /* a copy that was planned and never run; its arena owns the plans */
} hp_cached_plan;

static bool are_equal(const hp_tensor *a, const hp_tensor *b)
{
    return memcmp(&a->shape, &b->shape, sizeof a->shape) == 0 && a->type == b->type &&
           a->interleaved == b->interleaved;
}

/* Whether two readers have the same bytes from the field `first` up to the field `end`. */
#define SAME_FIELDS(a, b, first, end)                                                              \
    (memcmp((const char *)(a) + offsetof(hp_reader, first),                                        \
            (const char *)(b) + offsetof(hp_reader, first),                                        \
            offsetof(hp_reader, end) - offsetof(hp_reader, first)) == 0)

/* Compares all that was asked of the readers, and all that they say before their `read` functions.
 * A field that is added there is compared too. Padding that differs only costs a plan. */
static bool plan_alike(const hp_reader *a, const hp_reader *b)
{
    return are_equal(&a->tensor, &b->tensor) && hp_dims_equal(&a->dims, &b->dims) &&
           SAME_FIELDS(a, b, format, input) && SAME_FIELDS(a, b, flat, description) &&
           hp_description_equal(&a->description, &b->description) &&
           SAME_FIELDS(a, b, extras, read) && are_equal(hp_reader_result(a), hp_reader_result(b)) &&
           hp_reader_short_range(a) == hp_reader_short_range(b);
}

static void discard(hp_cached_plan *entry)
{
    if (entry)
        hp_arena_free(&entry->job.arena);
    free(entry);
}

static hp_cached_plan *plan_afresh(hp_job *job, const hp_codec *format)
{
    hp_cached_plan *entry = malloc(sizeof *entry);
    if (!entry) {
        (void)hp_fail_memory(&job->error, "out of memory planning it");
        return NULL;
    }
    *entry = (hp_cached_plan){job->recipe->serial, {.recipe = job->recipe, .source = job->source}};
    memcpy(&entry->job.reader, &job->reader, sizeof job->reader);
    if (hp_description_detach(&entry->job.reader.description, &entry->job.arena,
                              &entry->job.error) &&
        hp_job_plan(&entry->job, format))
        return entry;
    job->error = entry->job.error;
    discard(entry);
    return NULL;
}

static bool serves(const hp_cached_plan *entry, const hp_job *job, const hp_codec *format)
{
    return entry && entry->serial == job->recipe->serial && entry->job.format == format &&
           plan_alike(&entry->job.reader, &job->reader);
}

/* Tables grow with the sides of the plans' tensors. */
static bool is_large(const hp_cached_plan *entry)
{
    enum { MOST_SIDES = 1 << 15 };
    int64_t sides = 0;
    for (int i = 0; i < entry->job.chain.count; i++) {
        hp_shape in = entry->job.chain.plans[i].in.shape, out = entry->job.chain.plans[i].out.shape;
        sides = hp_max(sides, in.w + in.h + in.d + in.c + out.w + out.h + out.d + out.c);
    }
    return sides > MOST_SIDES;
}

/* The entry for the job, which is moved to the front. A new one replaces the last, or the
 * first if that is too large to keep for later. */
static const hp_cached_plan *find(hp_plan_cache *cache, hp_job *job, const hp_codec *format)
{
    int place = 0;
    while (place < HP_CACHED_PLANS && !serves(cache->recent[place], job, format))
        place++;
    if (place == HP_CACHED_PLANS) {
        place = cache->recent[0] && is_large(cache->recent[0]) ? 0 : place - 1;
        discard(cache->recent[place]);
        cache->recent[place] = plan_afresh(job, format);
    }
    hp_cached_plan *entry = cache->recent[place];
    if (!entry)
        return NULL;
    for (; place > 0; place--)
        cache->recent[place] = cache->recent[place - 1];
    return cache->recent[0] = entry;
}

bool hp_plan_cache_plan(hp_plan_cache *cache, hp_job *job, const hp_codec *format)
{
    if (job->recipe->fast_decode && job->reader.format->image) /* planning changes that reader */
        return hp_job_plan(job, format);
    const hp_cached_plan *entry = find(cache, job, format);
    if (!entry)
        return false;
    const hp_job *planned = &entry->job;
    job->format = format;
    job->dims = planned->dims;
    job->chain = planned->chain;
    job->chain.arena = &job->arena;
    job->chain.warnings = &job->warnings;
    hp_warnings_add(&job->warnings, &planned->warnings);
    return true;
}

void hp_plan_cache_free(hp_plan_cache *cache)
{
    for (int i = 0; i < HP_CACHED_PLANS; i++)
        discard(cache->recent[i]);
    *cache = (hp_plan_cache){0};
}
