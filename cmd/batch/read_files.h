/* The files that a command reads, by their identity, and what follows from that for its outputs
 * before any work starts. Only the registry uses this. */
#ifndef HP_CMD_BATCH_READ_FILES_H
#define HP_CMD_BATCH_READ_FILES_H

#include "cmd/batch/batch.h"

/* Set `batch`, and zero the rest. */
typedef struct {
    cli_batch *batch;
    bool listed;
    cli_table first,
        second;       /* of the inputs that read a file: its index from 1; -1 for a side input */
    cli_table linked; /* the files that have hard links */
    bool beside;      /* some inputs lie in the output's directory */
    bool replaced;    /* an output replaces one of the files */
} cli_read_files;

/* Who reads a file. */
typedef struct {
    bool any;
    cli_input *first, *second; /* NULL if only a step does, or if only one input does */
} cli_readers;

/* Does the work of cli_registry_start. */
void cli_read_files_survey(cli_read_files *self);

/* Returns the readers of the regular file at `path`, which has `status`. Not thread-safe. */
cli_readers cli_read_files_find(cli_read_files *self, const char *path, const struct stat *status);

/* Returns the key of what an output at `path` replaces. That is a directory's entry: a symbolic
 * link leads to the same one as its target, but if the file is `linked`, each hard link is one of
 * its own. */
cli_key cli_entry_key(const char *path, const struct stat *status, bool linked);

void cli_read_files_free(cli_read_files *self);

#endif
