/* Writes a manifest so that no kill loses a line.
 *
 * A plain first run writes its lines in place. A resumed run appends its new lines to the earlier
 * ones, which they overrule, and meanwhile writes all in order to a file that replaces it in the
 * end. So does a run that replaces its inputs, whose lines cannot wait for their turn. */
#ifndef HP_CMD_BATCH_MANIFEST_H
#define HP_CMD_BATCH_MANIFEST_H

#include <stdatomic.h>

#include "cmd/batch/records.h"

typedef struct {
    const char *path;
    bool regular, resuming;
    cli_records earlier; /* the lines that the run found there */
    int earlier_fd;      /* the file that they are in, which may since have been replaced */
    int64_t kept;        /* how many of them stay, ahead of this run's lines */

    pthread_mutex_t lock; /* of appending to `fd` */
    int fd;
    bool replacing;
    hp_output replacement;
    hp_arena arena;
    atomic_bool broken; /* a write has failed, which has been said */
} cli_manifest;

#define CLI_NO_MANIFEST                                                                            \
    {                                                                                              \
        .earlier_fd = -1, .lock = PTHREAD_MUTEX_INITIALIZER, .fd = -1                              \
    }

/* Reads the lines that are there, and unless the run is `dry` locks other runs out. It changes
 * nothing on disk, and like all here that can fail, it says why. `manifest` starts as
 * CLI_NO_MANIFEST, and is to be closed whether or not this succeeds. */
bool cli_manifest_prepare(cli_manifest *manifest, const char *path, bool resuming, bool dry);

/* Opens it for writing. Of the earlier lines, those marked `kept` will stay. `will_secure` tells
 * whether cli_manifest_secure may be called. */
bool cli_manifest_start(cli_manifest *manifest, bool will_secure);

/* An earlier line, whole; NULL if it cannot be read again. Threads may call this. */
json_t *cli_manifest_recall(const cli_manifest *manifest, const cli_record *record);

/* Appends a line to a regular manifest ahead of its turn, and waits until it is on the disk.
 * Threads may call this. */
bool cli_manifest_secure(cli_manifest *manifest, const char *line);

/* Takes each input's line in order. `fresh` is false for one that was recalled or secured. */
void cli_manifest_add(cli_manifest *manifest, const char *line, bool fresh);

/* After the last line. */
bool cli_manifest_finish(cli_manifest *manifest);

/* After that, in a regular manifest: lets `change` edit each line of this run that is no failure.
 */
bool cli_manifest_amend(cli_manifest *manifest, void (*change)(json_t *line, const void *context),
                        const void *context);

void cli_manifest_close(cli_manifest *manifest);

#endif
