#include "codecs/array/npy_header.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

typedef struct {
    const char *at, *end;
} cursor;

static bool is_one_of(char letter, const char *letters)
{
    return letter != '\0' && strchr(letters, letter);
}

static void skip_blanks(cursor *text)
{
    while (text->at < text->end && is_one_of(*text->at, " \t\r\n"))
        text->at++;
}

static bool take(cursor *text, const char *word)
{
    skip_blanks(text);
    int64_t bytes = (int64_t)strlen(word);
    if (text->end - text->at < bytes || memcmp(text->at, word, bytes) != 0)
        return false;
    text->at += bytes;
    return true;
}

/* Python 2 may have marked it as Unicode. A long one is cut short. */
static bool take_string(cursor *text, char string[32])
{
    take(text, "u");
    if (!take(text, "'") && !take(text, "\""))
        return false;
    const char *close = memchr(text->at, text->at[-1], text->end - text->at);
    if (!close)
        return false;
    snprintf(string, 32, "%.*s", (int)(close - text->at), text->at);
    text->at = close + 1;
    return true;
}

static bool take_shape(cursor *text, hp_dims *dims)
{
    if (!take(text, "("))
        return false;
    for (dims->rank = 0; !take(text, ")");) {
        const char *digits = text->at;
        int64_t size = 0;
        for (; text->at < text->end && is_one_of(*text->at, "0123456789"); text->at++)
            size = hp_min(hp_mul(size, 10) + (*text->at - '0'), HP_TOO_LARGE);
        if (text->at == digits || dims->rank == HP_MAX_RANK)
            return false;
        dims->size[dims->rank++] = size;
        take(text, "L");
        if (!take(text, ","))
            return take(text, ")");
    }
    return true;
}

static bool parse_type(const char *descr, hp_npy_header *header, hp_error *error)
{
    const char *code = descr + is_one_of(descr[0], "<>|=");
    if (strcmp(code, "?") == 0)
        code = "b1";
    if (code[0] == 'O')
        return hp_fail(error, "it holds pickled Python objects, which are never loaded; "
                              "save a numeric array instead");
    if (!code[0] || !hp_type_of_kind(code[0], code[1] - '0', &header->type) || code[2])
        return hp_fail(error, "its type '%s'%s is not read; save it with .astype('float32')", descr,
                       code[0] == 'c' ? " (complex)" : "");
    header->big_endian = descr[0] == '>' && code[1] != '1';
    return true;
}

bool hp_npy_parse_header(const char *text, int64_t bytes, hp_npy_header *header, hp_error *error)
{
    enum { DESCR = 1, ORDER = 2, SHAPE = 4 };
    cursor rest = {text, text + bytes};
    char key[32], descr[32] = "";
    int seen = 0;
    bool ok = take(&rest, "{"), closed = false;
    while (ok && !closed) {
        ok = take_string(&rest, key) && take(&rest, ":");
        if (ok && strcmp(key, "descr") == 0) {
            if (take(&rest, "["))
                return hp_fail(error, "it is a structured array; save one of its fields instead");
            ok = take_string(&rest, descr);
            seen |= DESCR;
        } else if (ok && strcmp(key, "fortran_order") == 0) {
            header->fortran_order = take(&rest, "True");
            ok = header->fortran_order || take(&rest, "False");
            seen |= ORDER;
        } else {
            ok = ok && strcmp(key, "shape") == 0 && take_shape(&rest, &header->dims);
            seen |= SHAPE;
        }
        bool comma = take(&rest, ",");
        closed = take(&rest, "}");
        ok = ok && (comma || closed);
    }
    if (!ok || seen != (DESCR | ORDER | SHAPE))
        return hp_fail(error, "its .npy header is corrupt; save it again with numpy.save");
    return parse_type(descr, header, error);
}

bool hp_npy_write_header(hp_output *output, hp_type type, const hp_dims *dims, hp_error *error)
{
    enum { PREFIX_BYTES = 10, ROOM = 32 * HP_MAX_RANK };
    char text[ROOM];
    int bytes = hp_type_bytes(type);
    int length =
        snprintf(text, ROOM, "\x93NUMPY....{'descr': '%c%c%d', 'fortran_order': False, 'shape': (",
                 bytes == 1 ? '|' : '<', hp_type_kind(type), bytes);
    for (int i = 0; i < dims->rank; i++)
        length +=
            snprintf(text + length, ROOM - length, "%s%" PRId64, i ? ", " : "", dims->size[i]);
    length += snprintf(text + length, ROOM - length, "%s), }", dims->rank == 1 ? "," : "");
    int total = (int)hp_round_up(length + 1, 64);
    memset(text + length, ' ', total - length);
    text[total - 1] = '\n';
    text[6] = 1; /* version 1.0, then the dictionary's length */
    text[7] = 0;
    text[8] = (char)((total - PREFIX_BYTES) & 255);
    text[9] = (char)((total - PREFIX_BYTES) >> 8);
    return hp_output_write(output, text, total, error);
}
