/* Checks on the ICC profile that a codec finds in a file. */
#ifndef HP_CODECS_COLOUR_PROFILE_H
#define HP_CODECS_COLOUR_PROFILE_H

#include "core/description.h"
#include "core/error.h"

/* The length of the profile that starts `data`, of `bytes`; 0 if that is not a whole profile. */
int64_t hp_profile_length(const uint8_t *data, int64_t bytes);

/* Makes the `bytes` at `data`, which must outlast `colour`, its profile. If they are not a whole
 * one, it marks the profile as unusable instead. */
void hp_profile_set(hp_colour *colour, const uint8_t *data, int64_t bytes);

#define hp_profile_too_large(error)                                                                \
    hp_fail(error, "its ICC profile is over the limit of %d MiB; strip or replace the profile",    \
            HP_MAX_PROFILE_BYTES >> 20)

#endif
