/* What becomes of a description on its way into an image. Each thing that it says is carried, or
 * the samples are converted so that it need not be said, or the job fails. */
#ifndef HP_PIPELINE_CARRY_H
#define HP_PIPELINE_CARRY_H

#include "pipeline/job.h"

/* Compares the description after the job's steps with what its format carries, for samples that
 * will be stored as `type`. Appends the plans that convert them, or fails. */
bool hp_carry_plan(hp_job *job, hp_type type);

/* The description for the writer of a planned job, with its positions and sizes moved to the
 * output's rows, and without what must not be written. */
hp_description hp_carry_description(const hp_job *job);

#endif
