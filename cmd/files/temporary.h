/* Temporary files that outlive neither a failure, nor a signal, nor the next run. Threads may each
 * have their own.
 *
 * The name follows from the final one, so a rerun meets and removes what kill -9 left. A lock on
 * the file tells such a leftover from one that another process is writing, and makes writers of the
 * same output take turns. */
#ifndef HP_CMD_FILES_TEMPORARY_H
#define HP_CMD_FILES_TEMPORARY_H

#include <sys/types.h>

#include "core/arena.h"

/* Zeroed, it stands for no file. */
typedef struct {
    const char *path; /* NULL once it is gone */
    int fd;
    int slot; /* in the table that a signal handler goes through */
} cli_temporary;

/* Returns the temporary path for the file `target`, in the same directory. The text is in `arena`.
 * On failure it returns NULL with `error` set. */
const char *cli_temporary_name(const char *target, hp_arena *arena, hp_error *error);

/* Creates the file at `path` with `mode`, open for reading and writing. `path` must last until the
 * file is gone. Returns false with errno set, and then `in_the_way` tells whether the cause is a
 * file at `path` that cannot be removed. */
bool cli_temporary_create(cli_temporary *temporary, const char *path, mode_t mode,
                          bool *in_the_way);

/* Renames the file to `target`. Returns false with errno set. Either way, the temporary file is
 * then closed and gone. */
bool cli_temporary_rename(cli_temporary *temporary, const char *target);

/* Closes and removes the file, unless it is gone already. */
void cli_temporary_remove(cli_temporary *temporary);

/* Removes what a killed process left in writing `target`, first waiting for a living one to
 * finish. */
void cli_temporary_clear(const char *target);

/* Has `tell` called with the file's path, on any thread, before each such wait. Call this before
 * threads start. */
void cli_temporary_on_wait(void (*tell)(const char *path));

/* Removes every temporary file, and allows no more. It is safe in a signal handler, and the process
 * must then end. */
void cli_temporary_remove_all(void);

#endif
