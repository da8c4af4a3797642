/* Recognizes what a power cut or a broken copy leaves of an output, without decoding it. */
#ifndef HP_CODECS_REMNANT_H
#define HP_CODECS_REMNANT_H

#include "io/input.h"

/* Whether the regular file at `path` is such a remnant. It is one if it is empty or all zeros.
 * Unless it should hold `bare` samples, it is also one if its first block is zeros, or if it starts
 * like a known format and ends too soon. False if it cannot be opened. */
bool hp_is_remnant(const char *path, bool bare);

/* For a codec's is_whole: reads as hp_input_read does, but an error counts as the file's end. */
int64_t hp_remnant_read(hp_input *file, int64_t offset, void *to, int64_t bytes);

#endif
