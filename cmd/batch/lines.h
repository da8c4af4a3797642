/* Reads a text file that people may have saved: LF or CRLF, with or without UTF-8's byte-order
 * mark. Blank lines are passed over. */
#ifndef HP_CMD_BATCH_LINES_H
#define HP_CMD_BATCH_LINES_H

#include <stdint.h>
#include <stdio.h>

#include "core/error.h"

typedef struct {
    const char *text;       /* the line without its end, or NULL after the last */
    int64_t number, offset; /* from 1, and of `text` in the file */
    bool ended;             /* only the last line can lack its end */

    /* Set `allows_zeros` after opening to get a line that holds NUL bytes, and not an error. Its
     * `text` stops at the first of them, and `after_zeros` is what follows the last. */
    bool allows_zeros;
    const char *after_zeros; /* NULL for any other line */

    FILE *file;
    bool by_nul;
    char *buffer;
    size_t room;
    int64_t next_offset;
} cli_lines;

/* "-" is standard input. With `by_nul`, NULs end the lines and all other bytes are text. Close it
 * whether or not this succeeds. */
bool cli_lines_open(cli_lines *lines, const char *path, bool by_nul, hp_error *error);
bool cli_lines_next(cli_lines *lines, hp_error *error);
void cli_lines_close(cli_lines *lines);

#endif
