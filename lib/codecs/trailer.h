/* What follows the picture in a file. */
#ifndef HP_CODECS_TRAILER_H
#define HP_CODECS_TRAILER_H

#include "codecs/reader.h"

/* Under `find_extras`, sets the reader's `extras` if anything but padding lies from `end` on. That
 * is bytes of 0 or 255, and white space. `declared` says what the file's header announces there, or
 * is NULL. */
bool hp_trailer_find(hp_reader *reader, int64_t end, const char *declared, hp_error *error);

#endif
