/* Temporary files that outlive neither a failure, nor a signal, nor the next run.
 *
 * The name follows from the final one, so a rerun meets and removes what kill -9 left. A lock on
 * the file tells such a leftover from one that another process is writing, and makes writers of
 * the same output take turns. */
#ifndef HP_IO_TEMPORARY_H
#define HP_IO_TEMPORARY_H

#include <sys/types.h>

#include "core/arena.h"

typedef struct {
    const char *path; /* NULL once it is gone */
    int fd, slot;
} hp_temporary;

/* The temporary name for `target`, in the same directory. */
const char *hp_temporary_name(const char *target, hp_arena *arena, hp_error *error);

/* Creates the file with `mode`, for reading and writing. Returns false with errno set, and then
 * `in_the_way` tells whether the cause is a file at `path` that cannot be removed. */
bool hp_temporary_create(hp_temporary *temporary, const char *path, mode_t mode, bool *in_the_way);

/* Returns false with errno set. Failed or not, the temporary file is then closed and gone. */
bool hp_temporary_rename(hp_temporary *temporary, const char *target);

/* Does nothing if it is gone, or zeroed. */
void hp_temporary_remove(hp_temporary *temporary);

/* Removes what a killed process left at `path`, first waiting for a living one to finish. */
bool hp_temporary_clear(const char *path);

/* Has `tell` called, on any thread, before each such wait. Call this before threads start. */
void hp_temporary_on_wait(void (*tell)(const char *path));

/* For a signal handler that then ends the process: removes them all and allows no more. */
void hp_temporary_remove_all(void);

#endif
