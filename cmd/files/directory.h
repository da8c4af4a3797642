/* The directories that outputs go in. Both functions are thread-safe. */
#ifndef HP_CMD_FILES_DIRECTORY_H
#define HP_CMD_FILES_DIRECTORY_H

#include "core/error.h"

/* Creates the missing directories that lead to `path`, up to its last slash. Returns false with
 * `error` set, which then points at `path`. */
bool cli_make_directories(const char *path, hp_error *error);

/* Syncs the directory of the existing file `path`, so that its name survives a power cut. A
 * directory that cannot be opened or synced is passed over. */
void cli_directory_sync(const char *path);

#endif
