/* What surrounds a step that blends pixels: linear light and weighting by alpha. */
#ifndef HP_PLAN_BLENDING_H
#define HP_PLAN_BLENDING_H

#include "plan/chain.h"

typedef struct {
    bool linear, weighted;
    hp_type type; /* for the blend's output: fp32 while more arithmetic follows */
} hp_blending;

/* Appends what comes before the blend, leaving a readable tensor. If it `overshoots` and does not
 * count what overflows fp16, a conversion will round for it, which does. */
bool hp_blending_begin(hp_chain *chain, bool linear, bool overshoots, hp_blending *blending,
                       hp_error *error);

/* Appends what comes after it, leaving the chain's dtype. */
bool hp_blending_end(hp_chain *chain, const hp_blending *blending, hp_error *error);

/* Multiplies the colours by alpha, or unless `weighted` divides them by it, in fp32. It does
 * nothing if they are so already, or have no alpha. */
bool hp_blending_weight(hp_chain *chain, bool weighted, hp_error *error);

/* Takes the colours from sRGB's curve to linear light, or back. The result is fp32. */
bool hp_blending_curve(hp_chain *chain, bool to_linear, hp_error *error);

/* Lays the image over `colour` and drops its last channel, the alpha, which is `opaque` where
 * nothing shows through. The result is fp32. */
bool hp_blending_flatten(hp_chain *chain, hp_values colour, float opaque, hp_error *error);

#endif
