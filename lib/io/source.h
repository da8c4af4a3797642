/* Where an input comes from. */
#ifndef HP_IO_SOURCE_H
#define HP_IO_SOURCE_H

#include <string.h>

#include "core/strided.h"

/* Set one of `path`, `standard_input`, `bytes`, `array`, `frame` and `started`. Nothing is copied,
 * so what it points at must last until the input is closed. */
typedef struct {
    const char *path;
    bool standard_input;
    const void *bytes; /* the `size` bytes of a file, in memory */
    int64_t size;
    const hp_strided *array;              /* samples that are in no file format */
    const struct hp_decoded_frame *frame; /* of an animation: see codecs/decoded_frame.h */
    struct hp_input *started; /* a pipe whose start has been looked at; opening takes it over */
    int64_t page; /* to read that page alone, an offset from the codec's `find_page`; otherwise 0 */
    bool replaced;   /* the result is to take the place of this file */
    bool all_wanted; /* it stands for all its pictures, so one that cannot be read is a failure */
} hp_source;

/* Returns the source that `name` stands for on the command line: "-" is standard input, and NULL is
 * no source at all. */
static inline hp_source hp_source_named(const char *name)
{
    bool dash = name && strcmp(name, "-") == 0;
    return (hp_source){.path = dash ? NULL : name, .standard_input = dash};
}

#endif
