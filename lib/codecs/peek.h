/* Small facts about an input, for those who need no samples. */
#ifndef HP_CODECS_PEEK_H
#define HP_CODECS_PEEK_H

#include "codecs/format.h"
#include "codecs/metadata/metadata.h"
#include "core/arena.h"

/* A regular file's format by its first bytes; HP_FORMAT_NONE if it is not one that can be read.
 * Anything else, such as a pipe, is left unopened and goes by its name. */
hp_format hp_peek_format(const char *path);

/* What an ICC profile calls itself, in ASCII; "unnamed" if it does not say. */
typedef struct {
    char text[256];
} hp_profile_name;
bool hp_peek_profile_name(const hp_colour *colour, hp_profile_name *name, hp_arena *arena,
                          hp_error *error);

#endif
