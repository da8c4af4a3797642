#include "cmd/files/text_reader.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "cmd/term/streams.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

bool cli_text_reader_open(cli_text_reader *reader, hp_source source, bool by_nul, hp_error *error)
{
    *reader = (cli_text_reader){.file = source.standard_input ? cli_streams_open_input()
                                                              : fopen(source.path, "re"),
                                .by_nul = by_nul};
    return reader->file || hp_fail(error, "cannot open it: %s", strerror(errno));
}

bool cli_text_reader_next(cli_text_reader *reader, hp_error *error)
{
    char end = reader->by_nul ? '\0' : '\n';
    do {
        reader->text = NULL;
        ssize_t length = getdelim(&reader->buffer, &reader->room, end, reader->file);
        if (length < 0)
            return feof(reader->file) || hp_fail(error, "cannot read it: %s", strerror(errno));
        char *text = reader->buffer;
        reader->number++;
        reader->offset = reader->next_offset;
        reader->next_offset += length;
        reader->ended = text[length - 1] == end;
        length -= reader->ended;
        while (!reader->by_nul && length > 0 && text[length - 1] == '\r')
            length--;
        while (reader->allows_zeros && !reader->ended && length > 0 && !text[length - 1])
            length--;
        text[length] = '\0';
        bool zeros = memchr(text, '\0', length);
        if (zeros && !reader->allows_zeros)
            return hp_fail(error,
                           "line %" PRId64 " holds a NUL byte; save the file as UTF-8, not UTF-16, "
                           "or add -0 for a list that NULs separate",
                           reader->number);
        if (!reader->by_nul && !reader->ended && strchr(text, '\r'))
            return hp_fail(error, "line %" PRId64 " holds a lone CR; save the file with LF or CRLF",
                           reader->number);
        /* On any line, since files get concatenated. */
        if (!reader->by_nul && strncmp(text, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
            text += strlen(BYTE_ORDER_MARK);
        reader->offset += text - reader->buffer;
        reader->length = length - (text - reader->buffer);
        reader->text = text;
    } while ((int64_t)strspn(reader->text, reader->by_nul ? "" : " \t") == reader->length);
    return true;
}

void cli_text_reader_close(cli_text_reader *reader)
{
    if (reader->file)
        fclose(reader->file);
    free(reader->buffer);
    *reader = (cli_text_reader){0};
}
