/* Tells a manifest from the other files that a slip could name, as in "--manifest *.json". */
#ifndef HP_CMD_MANIFEST_RECOGNIZE_H
#define HP_CMD_MANIFEST_RECOGNIZE_H

#include <stdbool.h>

/* Whether the regular file at `path` is empty or a manifest, and so may be written over. With
 * `resuming`, it may also start with the zeros that a power cut leaves. */
bool cli_manifest_recognize(const char *path, bool resuming);

#endif
