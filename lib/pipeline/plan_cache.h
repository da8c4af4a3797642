/* Spares a job its planning if a recent one had the same recipe and a like input. The frames of a
 * video are all alike, and most photos of a data set have one of a few sizes. */
#ifndef HP_PIPELINE_PLAN_CACHE_H
#define HP_PIPELINE_PLAN_CACHE_H

#include "pipeline/job.h"

enum { HP_CACHED_PLANS = 8 };

/* Starts zeroed, and serves one job at a time. It may outlive the jobs' recipes. */
typedef struct {
    struct hp_cached_plan *recent[HP_CACHED_PLANS]; /* the last one used comes first */
} hp_plan_cache;

/* Does what hp_job_plan does. Recipes with the same `serial` must differ only in their engines.
 * The job's plans last until the next call, or until the cache is freed. */
bool hp_plan_cache_plan(hp_plan_cache *cache, hp_job *job, const hp_codec *format);

void hp_plan_cache_free(hp_plan_cache *cache);

#endif
