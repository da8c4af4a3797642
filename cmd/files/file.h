/* An output file that appears whole or not at all: it is written under a temporary name, and
 * renamed in the end. Standard output, a pipe or a device is written directly.
 *
 * A function that fails returns false and sets `error`. Threads may each have a file of their
 * own. */
#ifndef HP_CMD_FILES_FILE_H
#define HP_CMD_FILES_FILE_H

#include "cmd/files/target.h"
#include "cmd/files/temporary.h"
#include "io/output.h"

/* Zeroed, it is closed. */
typedef struct {
    hp_output output; /* write to this */
    bool open;
    const char *final_path; /* to rename it to, behind any symbolic link; NULL if there is none */
    cli_temporary temporary;
} cli_file;

/* Opens `file` for writing to `target`, unless that is a terminal. The target's path and `arena`
 * must last until the file is closed. */
bool cli_file_open(cli_file *file, cli_target target, hp_arena *arena, hp_error *error);

/* Returns $TMPDIR, or else /tmp. */
const char *cli_scratch_directory(void);

/* Opens a seekable file in that directory. It has no name, and so is gone once it is closed. Its
 * errors name the directory. */
bool cli_file_open_scratch(cli_file *file, hp_error *error);

/* Waits until the contents are on the disk, so that after the commit a power cut leaves the old
 * file or the new one. Does nothing without a `final_path`. */
bool cli_file_sync(const cli_file *file, hp_error *error);

/* Puts the file in place. It is closed afterwards, even on failure. */
bool cli_file_commit(cli_file *file, hp_error *error);

/* Discards the file if it is still open. It is safe after a commit, or a failure to open. */
void cli_file_close(cli_file *file);

#endif
