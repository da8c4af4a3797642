/* Tells what a power cut or a broken copy leaves of an output, without decoding it. */
#ifndef HP_CODECS_REMNANT_H
#define HP_CODECS_REMNANT_H

#include "io/input.h"

/* Whether the regular file at `path` is empty or all zeros or, unless it is to be `bare` samples,
 * has zeros for its first block or starts like a known format and stops short of its end. A file of
 * any other content is no remnant, and nor is one that cannot be opened. */
bool hp_is_remnant(const char *path, bool bare);

/* For a codec's is_whole: reads as hp_input_read does, but an error counts as the file's end. */
int64_t hp_remnant_read(hp_input *file, int64_t offset, void *to, int64_t bytes);

#endif
