/* Steps on fields of measurements: terrain or depth with holes in it, and optical flow, whose
 * vectors are in pixels and so must turn and grow with the picture.
 *
 * To leave holes out of a blend, each channel gets a second, of weights: 0 in a hole and 1
 * elsewhere. Both are blended, and the first is then divided by the second. */
#ifndef HP_PLAN_FIELDS_H
#define HP_PLAN_FIELDS_H

#include "plan/chain.h"

/* A blend of a field, between hp_field_begin and hp_field_end. */
typedef struct {
    bool masked;      /* the chain's tensor has the channels of weights */
    float hole;       /* if so, what a hole becomes again */
    int64_t channels; /* these two are the chain's own */
    hp_type dtype;
} hp_field;

/* Whether the chain's samples may have holes that a blend must leave out. */
static inline bool hp_field_has_holes(const hp_chain *chain)
{
    return chain->description.hole.kind != HP_HOLE_NONE;
}

/* Fails because `what`, such as "--mode bicubic", cannot leave the chain's holes out. */
bool hp_field_refuse(const hp_chain *chain, const char *what, hp_error *error);

/* Appends what comes before a step. If it `masks`, the chain's holes are left out, and so are the
 * samples that equal `*ignored`, unless that is NULL. The step then works in fp32. */
bool hp_field_begin(hp_chain *chain, bool masks, const float *ignored, hp_field *field,
                    hp_error *error);

/* Appends what comes after it, and rounds to the chain's dtype. Unless `scale` is NULL, channels 0
 * and 1 are multiplied by its two numbers. */
bool hp_field_end(hp_chain *chain, const hp_field *field, const double *scale, hp_error *error);

/* Turns a border's value for each channel into those for the field's tensor. NULL on failure. */
float *hp_field_border(hp_chain *chain, const hp_field *field, float *values, hp_error *error);

/* Maps the vectors in channels 0 and 1 as the affine `matrix` does positions, in fp32. */
bool hp_field_turn(hp_chain *chain, const hp_matrix *matrix, hp_error *error);

/* Records that the samples, and so the holes, are rounded to `type`. */
void hp_field_round_holes(hp_description *description, hp_type type);

/* Records what the chain's last plan, which does arithmetic, makes of the holes. */
void hp_field_follow_holes(hp_chain *chain);

#endif
