/* ICC profiles, and the colour conversions on loading. Only this folder calls Little CMS. */
#ifndef HP_CODECS_COLOUR_COLOUR_H
#define HP_CODECS_COLOUR_COLOUR_H

#include "codecs/reader.h"

/* Sets up an image reader's `recolour` for CMYK and --to-srgb, and drops a profile that does not
 * fit the channels that come out. Close it whether or not this succeeds. */
bool hp_colour_open(hp_reader *reader, hp_error *error);
void hp_colour_close(hp_reader *reader);

/* Sets `name` to what the profile of `colour` calls itself, in ASCII, or to "unnamed". */
typedef struct {
    char text[256];
} hp_profile_name;
bool hp_colour_profile_name(const hp_colour *colour, hp_profile_name *name, hp_arena *arena,
                            hp_error *error);

#endif
