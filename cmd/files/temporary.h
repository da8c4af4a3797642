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
 */
const char *cli_temporary_name(const char *target, hp_arena *arena);

/* Creates the file at `path` with `mode`, open for reading and writing. `path` must last until the
 * file is gone. Returns false with errno set, and then `in_the_way` tells whether the cause is a
 * file at `path` that cannot be removed. */
bool cli_temporary_create(cli_temporary *temporary, const char *path, mode_t mode,
                          bool *in_the_way);

/* Renames the file to `target`, or removes it if that is NULL or fails. Either way it is then
 * closed. Returns whether it is renamed, or else sets errno. */
bool cli_temporary_finish(cli_temporary *temporary, const char *target);

/* Removes what a killed process left in writing `target`, first waiting for a living one to
 * finish. */
void cli_temporary_clear(const char *target);

/* Removes every temporary file, and allows no more. It is safe in a signal handler, and the process
 * must then end. */
void cli_temporary_remove_all(void);

#endif
