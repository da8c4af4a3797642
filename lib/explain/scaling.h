/* The mean and deviation that somebody would have written, to get the lines of a fit. */
#ifndef HP_EXPLAIN_SCALING_H
#define HP_EXPLAIN_SCALING_H

#include "explain/fit.h"
#include "explain/phrase.h"

/* A sample x from 0 to 1 becomes (x * range - mean) / std. */
typedef struct {
    double range; /* 1, or that of the image's integers */
    double mean[HP_COLOURS], std[HP_COLOURS];
} hp_scaling;

/* Well-known numbers if they fit, and else those with the fewest digits. `levels` is the range of
 * the image's integers. A target of integers is never shifted or scaled. */
hp_scaling hp_scaling_of(const hp_fit *fit, const hp_target *target, double levels);

/* A number for each channel with `joint` between them, or just one if they are equal. Each is
 * followed by `suffix`. */
hp_phrase hp_channel_numbers(const double *numbers, int channels, const char *suffix,
                             const char *joint);

/* Whether the numbers of all channels are `value`. */
bool hp_channels_are(const double *numbers, int channels, double value);

#endif
