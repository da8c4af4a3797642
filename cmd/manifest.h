/* Writes a manifest so that no kill loses a line.
 *
 * A first run writes its lines in place. A resumed run appends its new lines to the earlier ones,
 * which they overrule, and meanwhile writes all in order to a file that replaces it in the end. */
#ifndef HP_CMD_MANIFEST_H
#define HP_CMD_MANIFEST_H

#include <stdatomic.h>

#include "cmd/records.h"

typedef struct {
    const char *path;
    cli_records earlier; /* of a resumed run */
    int fd;
    bool regular, replacing;
    hp_output replacement;
    hp_arena arena;
    atomic_bool broken; /* a write has failed, which has been said */
} cli_manifest;

/* Changes nothing on disk. With `resuming`, reads the lines that are there. Like all here that can
 * fail, it says why. Close the manifest whether or not this succeeds. */
bool cli_manifest_prepare(cli_manifest *manifest, const char *path, bool resuming);

/* Opens it for writing. */
bool cli_manifest_start(cli_manifest *manifest);

/* An earlier line, whole; NULL if it cannot be read again. Threads may call this. */
json_t *cli_manifest_recall(const cli_manifest *manifest, const cli_record *record);

/* Takes each input's line in order. `fresh` is false for one that was recalled. */
void cli_manifest_add(cli_manifest *manifest, const char *line, bool fresh);

/* After the last line. */
bool cli_manifest_finish(cli_manifest *manifest);

/* After that, if the output of all the lines has come to nothing: marks them failed. */
void cli_manifest_retract(cli_manifest *manifest, const char *cause);

void cli_manifest_close(cli_manifest *manifest);

#endif
