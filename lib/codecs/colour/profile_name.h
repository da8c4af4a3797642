/* The name of an ICC profile. */
#ifndef HP_CODECS_COLOUR_PROFILE_NAME_H
#define HP_CODECS_COLOUR_PROFILE_NAME_H

#include "core/arena.h"
#include "core/colour.h"

/* Sets `name` to what the profile of `colour` calls itself, in ASCII, or to "unnamed". */
typedef struct {
    char text[256];
} hp_profile_name;
bool hp_colour_profile_name(const hp_colour *colour, hp_profile_name *name, hp_arena *arena,
                            hp_error *error);

#endif
