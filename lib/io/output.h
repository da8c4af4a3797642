/* An output file that appears whole or not at all; or standard output, a pipe or a device. */
#ifndef HP_IO_OUTPUT_H
#define HP_IO_OUTPUT_H

#include <stdint.h>

#include "io/fingerprint.h"
#include "io/temporary.h"

typedef struct {
    const char *name;   /* for messages */
    const char *target; /* the regular file to be, behind any symbolic link; else NULL */
    hp_temporary temporary;
    int fd;
    bool scratch;
    int64_t position;
} hp_output;

/* "-" is standard output. A terminal is refused. On success, call hp_output_close in the end. */
bool hp_output_open(hp_output *output, const char *path, hp_arena *arena, hp_error *error);

/* $TMPDIR, or /tmp. */
const char *hp_output_scratch_directory(void);

/* Opens a file there that has no name, and so is gone once it is closed. Its errors name the
 * directory. */
bool hp_output_open_scratch(hp_output *output, hp_error *error);

/* Writes after the last write of this kind. */
bool hp_output_write(hp_output *output, const void *data, int64_t bytes, hp_error *error);

/* Writes at a position, from any thread if there is a `target` or it is `scratch`. If not, the
 * position must follow the last write. */
bool hp_output_write_at(const hp_output *output, int64_t offset, const void *data, int64_t bytes,
                        hp_error *error);

/* Copies `bytes` at `offset` of `from`, which has a `target` or is `scratch`, as hp_output_write
 * would write them. The two may be one output, if the bytes move toward its start. */
bool hp_output_copy(hp_output *output, const hp_output *from, int64_t offset, int64_t bytes,
                    hp_error *error);

/* The next three do nothing unless there is a `target`. This one ends the file at its position. */
bool hp_output_truncate(const hp_output *output, hp_error *error);

/* Reads back all that has been written. */
bool hp_output_fingerprint(const hp_output *output, hp_fingerprint *fingerprint, hp_error *error);

/* Waits until the contents are on the disk, so that after the commit a power cut leaves the old
 * file or the new one. */
bool hp_output_sync(const hp_output *output, hp_error *error);

/* Puts the file in place. */
bool hp_output_commit(hp_output *output, hp_error *error);

/* Discards the file unless it was committed. */
void hp_output_close(hp_output *output);

/* Whether writing `output` would replace the regular file `input`. Either may be "-". */
bool hp_output_replaces(const char *output, const char *input);

/* Whether two outputs would end up as one file, which need not exist yet. */
bool hp_output_collides(const char *first, const char *second);

/* Waits until the name of the existing file `path` is on the disk, as far as its directory can be
 * opened and synced. */
void hp_output_sync_name(const char *path);

/* Creates the directories that lead to `path`, up to its last slash. */
bool hp_output_make_directories(const char *path, hp_error *error);

#endif
