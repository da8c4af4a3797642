/* Writes a manifest so that no kill loses a line. The order of calls is prepare, start, add for
 * each input, finish, and close. A function that fails prints why and returns false.
 * Only those that say so are thread-safe.
 *
 * A plain first run writes its lines in place. A resumed run appends its new lines to the earlier
 * ones, which they overrule, and meanwhile writes all in order to a file that replaces the manifest
 * in the end. So does a run whose lines cannot wait for their turn. */
#ifndef HP_CMD_MANIFEST_MANIFEST_H
#define HP_CMD_MANIFEST_MANIFEST_H

#include <stdatomic.h>

#include "cmd/files/file.h"
#include "cmd/manifest/index.h"

/* Start it as CLI_NO_MANIFEST. */
typedef struct {
    const char *path;
    bool regular; /* it is a regular file, and so can be read again and replaced */
    bool resuming;
    cli_manifest_index earlier; /* of the lines that the run found there */
    /* For the caller: the entries of replaced files that no input is named like, by their hash. */
    cli_table renamed_results;
    int earlier_fd; /* the file that they are in, which may since have been replaced */

    pthread_mutex_t lock; /* of appending to `fd` */
    int fd;
    cli_file replacement; /* open while all lines also go to a new file */
    atomic_bool broken;   /* a write has failed, and has had its message */
} cli_manifest;

#define CLI_NO_MANIFEST                                                                            \
    ((cli_manifest){.earlier_fd = -1, .lock = PTHREAD_MUTEX_INITIALIZER, .fd = -1})

/* Reads the lines that `path` has already, and unless the run is `dry` locks other runs out. It
 * changes nothing on the disk. `resuming` stands for --skip-existing. Exits with a usage error if
 * the file is not a manifest. Close `manifest` whether or not this succeeds. */
bool cli_manifest_prepare(cli_manifest *manifest, const char *path, bool resuming, bool dry);

/* Opens the manifest for writing. Of the earlier lines, those whose entries are marked `kept` will
 * stay. `may_add_now` tells whether cli_manifest_add_now may be called. */
bool cli_manifest_start(cli_manifest *manifest, bool may_add_now);

/* Sets `record` from the earlier line of `entry`, with its texts in `arena`. Returns false, with no
 * message, if `entry` is NULL or the line cannot be read again. Thread-safe. */
bool cli_manifest_recall(const cli_manifest *manifest, const cli_manifest_entry *entry,
                         cli_record *record, hp_arena *arena);

/* Appends the line of `record` to a regular manifest ahead of its turn, and with `sync` waits until
 * it is on the disk. Thread-safe. */
bool cli_manifest_add_now(cli_manifest *manifest, cli_record *record, bool sync);

/* Takes each input's `record`, in input order. A failure shows in cli_manifest_finish. */
void cli_manifest_add(cli_manifest *manifest, const cli_record *record);

/* Puts any replacement in place. Returns whether every line has been written. */
bool cli_manifest_finish(cli_manifest *manifest);

/* Releases the lock, and discards an unfinished replacement. */
void cli_manifest_close(cli_manifest *manifest);

#endif
