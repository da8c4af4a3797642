/* The convert-fp16 and convert-fp32 steps. */
#ifndef HP_STEPS_CONVERT_H
#define HP_STEPS_CONVERT_H

#include "plan/chain.h"

typedef struct {
    hp_type dtype;
    bool clip;
} hp_convert_options;

/* An hp_step for hp_convert_options. */
bool hp_convert_plan_step(hp_chain *chain, const void *options, hp_error *error);

#endif
