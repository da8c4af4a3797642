/* Makes a job of each item of a result, as the items stream by. The input is decoded once. */
#ifndef HP_PIPELINE_SPLIT_H
#define HP_PIPELINE_SPLIT_H

#include "pipeline/job.h"

/* Plans the open `job` up to the end of its steps, so that its chain's N counts the items. Checks
 * that `format` can hold an item, and sets `stored` and the job's `dims` to the type and the shape
 * that it has there. */
bool hp_split_plan(hp_job *job, const hp_codec *format, hp_type *stored);

/* Takes item `index` as a planned job of its own, to write or drain. It must not close the job. On
 * failure it returns false with that job's error set. */
typedef bool (*hp_item_taker)(void *context, int64_t index, hp_job *item);

/* Runs the planned `job`, and calls `take` with `context` for each item, on several threads at
 * once. The items' warnings become the job's. Returns false with the job's error set. */
bool hp_split_run(hp_job *job, hp_item_taker take, void *context);

#endif
