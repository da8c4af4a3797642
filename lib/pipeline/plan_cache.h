/* Spares a job its planning if its input is like the last one, as the frames of a video are. */
#ifndef HP_PIPELINE_PLAN_CACHE_H
#define HP_PIPELINE_PLAN_CACHE_H

#include "pipeline/job.h"

/* Starts zeroed. It serves one job at a time, and jobs of one recipe. */
typedef struct {
    hp_job *planned; /* a copy of the last job that was planned, whose arena owns the plans */
} hp_plan_cache;

/* Does what hp_job_plan does. The job's plans last until the next call, or until the cache is
 * freed. */
bool hp_plan_cache_plan(hp_plan_cache *cache, hp_job *job, const hp_codec *format);

void hp_plan_cache_free(hp_plan_cache *cache);

#endif
