/* The statistics of a file's samples, taken as it streams by. */
#ifndef HP_PIPELINE_SURVEY_H
#define HP_PIPELINE_SURVEY_H

#include "pipeline/job.h"

typedef struct {
    double min, max, mean; /* of the finite samples, as a step would see them; NaN if none is */
    int64_t nan, inf;
} hp_survey;

/* Runs a planned job. */
bool hp_survey_run(hp_job *job, hp_survey *survey);

#endif
