/* The tensor that is to be explained. */
#ifndef HP_EXPLAIN_TARGET_H
#define HP_EXPLAIN_TARGET_H

#include "explain/trial.h"

enum { HP_COLOURS = 3 };

typedef struct {
    const float *samples; /* as stored, so that bytes run to 255 */
    hp_dims dims;
    hp_type type;
    double largest; /* magnitude */
    hp_type narrow; /* HP_BF16 or HP_F16 if that holds every sample, and otherwise HP_F32 */

    /* How its axes are read. */
    bool channels_last;
    int channels;    /* 1 or HP_COLOURS */
    int64_t side[2]; /* by hp_axis */
} hp_target;

/* Reads the file, and fills in a target for each way to read its axes as a picture. Returns how
 * many there are, which is 0 on failure. */
int hp_targets_load(hp_target targets[2], const hp_trial_context *context, hp_source source);

static inline double hp_target_at(const hp_target *target, int channel, int64_t y, int64_t x)
{
    int64_t width = target->side[HP_AXIS_W], pixel = y * width + x;
    return target
        ->samples[target->channels_last ? pixel * target->channels + channel
                                        : channel * target->side[HP_AXIS_H] * width + pixel];
}

#endif
