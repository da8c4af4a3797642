/* Tells what a power cut or a broken copy leaves of an output, without decoding it. */
#ifndef HP_CMD_BATCH_REMNANT_H
#define HP_CMD_BATCH_REMNANT_H

#include <stdbool.h>

/* Whether the regular file at `path` is empty or all zeros or, unless it is to be `raw`, a PNG,
 * JPEG or .npy that stops short of its end or has zeros for its first block. A file of any other
 * content is no remnant, and nor is one that cannot be opened. Thread-safe. */
bool cli_is_remnant(const char *path, bool raw);

#endif
