/* An output file that appears whole or not at all: it is written under a temporary name, and
 * renamed in the end. Standard output, a pipe or a device is written directly.
 *
 * A function that fails returns false and sets `error`. Threads may each have a file of their
 * own. */
#ifndef HP_CMD_FILES_FILE_H
#define HP_CMD_FILES_FILE_H

#include "cmd/files/identity.h"
#include "cmd/files/temporary.h"
#include "io/output.h"

/* Zeroed, it is closed. */
typedef struct {
    hp_output output; /* write to this */
    bool open;
    const char *final_path; /* to rename it to, behind any symbolic link; NULL if there is none */
    cli_temporary temporary;
    hp_arena arena;
} cli_file;

/* Creates the missing directories that lead to `path`, up to its last slash. */
bool cli_make_directories(const char *path, hp_error *error);

/* Opens `file` for writing to `path`, which may be "-" but no terminal. `path` must last until the
 * file is closed. Close it in any case, even after a failure or a commit. */
bool cli_file_open(cli_file *file, const char *path, hp_error *error);

/* Returns $TMPDIR, or else /tmp. */
const char *cli_scratch_directory(void);

/* Opens a seekable file in that directory. It has no name, and so is gone once it is closed. Its
 * errors name the directory. */
bool cli_file_open_scratch(cli_file *file, hp_error *error);

/* Waits until the contents are on the disk, so that after the commit a power cut leaves the old
 * file or the new one. Does nothing without a `final_path`. */
bool cli_file_sync(const cli_file *file, hp_error *error);

/* Puts the file in place. It is no longer `open` afterwards, even on failure. */
bool cli_file_commit(cli_file *file, hp_error *error);

/* Discards the file if it is still open. */
void cli_file_close(cli_file *file);

#endif
