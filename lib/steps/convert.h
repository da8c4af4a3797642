/* The convert-fp16, convert-fp32 and convert-bf16 steps. */
#ifndef HP_STEPS_CONVERT_H
#define HP_STEPS_CONVERT_H

#include "options/grammar.h"

typedef struct {
    hp_type dtype;
    bool clip;
} hp_convert_options;

extern const hp_verb hp_convert_fp16_step, hp_convert_fp32_step, hp_convert_bf16_step;

/* Appends one of the first two to the chain. `options` is an hp_convert_options. */
bool hp_convert_plan_step(hp_chain *chain, const void *options, hp_error *error);

#endif
