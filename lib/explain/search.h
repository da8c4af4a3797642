/* Finds the framing and the resampler that leave the least of a target unexplained. */
#ifndef HP_EXPLAIN_SEARCH_H
#define HP_EXPLAIN_SEARCH_H

#include "explain/fit.h"
#include "explain/framing.h"
#include "explain/resamplers.h"

typedef struct {
    hp_framing framing;
    const hp_resampler *resampler;
    hp_fit fit;
} hp_finding;

/* The finding points to one of the pictures. */
bool hp_search(hp_finding *best, const hp_trial_context *context, const hp_picture *pictures,
               int count, const hp_target *target);

/* Its steps up to any padding, each followed by " then ". */
hp_phrase hp_finding_steps(const hp_finding *finding, const hp_target *target);

#endif
