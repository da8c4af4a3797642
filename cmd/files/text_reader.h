/* Reads, line by line, a text file that people may have saved: LF or CRLF, with or without UTF-8's
 * byte-order mark. Blank lines are passed over. A reader is for one thread. */
#ifndef HP_CMD_FILES_TEXT_READER_H
#define HP_CMD_FILES_TEXT_READER_H

#include <stdint.h>
#include <stdio.h>

#include "core/error.h"
#include "io/source.h"

typedef struct {
    const char *text;       /* the current line without its end, or NULL after the last */
    int64_t number, offset; /* the line's number, from 1, and where `text` is in the file */
    bool ended;             /* the line has its end, which only the last can lack */

    /* Set `allows_zeros` after opening to get a line that holds NUL bytes, and not an error. Its
     * `text` stops at the first of them. `length` counts all but those at the file's end. */
    bool allows_zeros;
    int64_t length;

    FILE *file;
    bool by_nul;
    char *buffer;
    size_t room;
    int64_t next_offset;
} cli_text_reader;

/* Opens `source`, a path or standard input. With `by_nul`, NULs end the lines and all other bytes
 * are text. Returns false with `error` set. Close the reader either way. */
bool cli_text_reader_open(cli_text_reader *reader, hp_source source, bool by_nul, hp_error *error);

/* Moves to the next line, whose `text` lasts until the next call. Returns false with `error` set if
 * the file cannot be read or is no such text. Its end is no failure. */
bool cli_text_reader_next(cli_text_reader *reader, hp_error *error);

void cli_text_reader_close(cli_text_reader *reader);

#endif
