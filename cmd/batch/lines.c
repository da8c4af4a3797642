#include "cmd/batch/lines.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "cmd/term/streams.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

bool cli_lines_open(cli_lines *lines, const char *path, bool by_nul, hp_error *error)
{
    *lines = (cli_lines){.file = strcmp(path, "-") ? fopen(path, "re") : cli_streams_open_input(),
                         .by_nul = by_nul};
    return lines->file || hp_fail(error, "cannot open it: %s", strerror(errno));
}

bool cli_lines_next(cli_lines *lines, hp_error *error)
{
    char end = lines->by_nul ? '\0' : '\n';
    do {
        lines->text = NULL;
        ssize_t length = getdelim(&lines->buffer, &lines->room, end, lines->file);
        if (length < 0)
            return feof(lines->file) || hp_fail(error, "cannot read it: %s", strerror(errno));
        char *text = lines->buffer;
        lines->number++;
        lines->offset = lines->next_offset;
        lines->next_offset += length;
        lines->ended = text[length - 1] == end;
        length -= lines->ended;
        while (!lines->by_nul && length > 0 && text[length - 1] == '\r')
            length--;
        text[length] = '\0';
        const char *last_zero = memrchr(text, '\0', length);
        lines->after_zeros = last_zero ? last_zero + 1 : NULL;
        if (last_zero && lines->allows_zeros) {
            lines->text = text;
            return true;
        }
        if (last_zero)
            return hp_fail(error,
                           "line %" PRId64 " holds a NUL byte; save the file as UTF-8, not UTF-16, "
                           "or add -0 for a list that NULs separate",
                           lines->number);
        if (!lines->by_nul && !lines->ended && strchr(text, '\r'))
            return hp_fail(error, "line %" PRId64 " holds a lone CR; save the file with LF or CRLF",
                           lines->number);
        /* On any line, since files get concatenated. */
        if (!lines->by_nul && strncmp(text, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
            text += strlen(BYTE_ORDER_MARK);
        lines->offset += text - lines->buffer;
        lines->text = text;
    } while (!lines->text[strspn(lines->text, lines->by_nul ? "" : " \t")]);
    return true;
}

void cli_lines_close(cli_lines *lines)
{
    if (lines->file)
        fclose(lines->file);
    free(lines->buffer);
    *lines = (cli_lines){0};
}
