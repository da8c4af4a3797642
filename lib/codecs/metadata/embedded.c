#include "codecs/metadata/embedded.h"

#include <string.h>

#include "core/compiler.h"

/* Encoded bytes come in lines of at least this many letters. Words are shorter. */
enum { LINE_LETTERS = 32 };

/* A way to write bytes as letters, and how many of those in a row are no longer ordinary text. */
typedef struct {
    bool (*has)(uint8_t letter);
    int least_letters;
    int least_variety; /* of 64; padding and lists of words or numbers have fewer different ones */
} encoding;

static bool is_base64(uint8_t letter)
{
    return (letter >= '0' && letter <= '9') || (letter >= 'A' && letter <= 'Z') ||
           (letter >= 'a' && letter <= 'z') || letter == '+' || letter == '/' || letter == '-' ||
           letter == '_';
}

/* A quotation mark ends it, so that JSON is not taken for it. */
static bool is_base85(uint8_t letter)
{
    return letter > ' ' && letter <= '~' && letter != '"';
}

/* The length of the white space at `at`, which XML or JSON may have escaped; 0 if there is none. */
static int64_t space_bytes(const uint8_t *at, const uint8_t *end)
{
    enum { LONGEST_REFERENCE = 8 };
    if (*at <= ' ')
        return 1;
    if (*at == '\\' && end - at > 1 && (at[1] == 'n' || at[1] == 'r'))
        return 2;
    for (int i = 2; *at == '&' && i < LONGEST_REFERENCE && i < end - at && at[1] == '#'; i++)
        if (at[i] == ';')
            return i + 1;
    return 0;
}

static bool has_run(const uint8_t *at, const uint8_t *end, encoding code)
{
    int64_t run = 0, line = 0;
    uint64_t seen = 0; /* a bit for each letter */
    while (at < end) {
        if (!*at) { /* the high byte of UTF-16 */
            at++;
            continue;
        }
        int64_t space = space_bytes(at, end);
        if (!space && code.has(*at)) {
            seen |= UINT64_C(1) << *at % 64;
            line++;
            if (++run >= code.least_letters && __builtin_popcountll(seen) >= code.least_variety)
                return true;
        } else {
            if (!space || (line && line < LINE_LETTERS))
                seen = run = 0;
            line = 0;
        }
        at += space ? space : 1;
    }
    return false;
}

bool hp_holds_image_file(const void *data, int64_t bytes)
{
    static const char *const starts[] = {"\xff\xd8\xff", "\x89PNG",  "GIF87a",      "GIF89a",
                                         "WEBPVP8",      "/9j/4",    "/9j/2",       "/9j/7",
                                         "iVBORw0KGg",   "R0lGODlh", "data:image/", "<svg"};
    for (int i = 0; i < HP_COUNT(starts); i++)
        if (memmem(data, bytes, starts[i], strlen(starts[i])))
            return true;
    return false;
}

bool hp_may_hold_picture(const void *data, int64_t bytes)
{
    /* No hash or identifier has 200 letters, and hardly a link has 1000. Hex counts as base64. */
    const uint8_t *first = data;
    return hp_holds_image_file(data, bytes) ||
           has_run(first, first + bytes, (encoding){is_base64, 200, 8}) ||
           has_run(first, first + bytes, (encoding){is_base85, 1000, 56});
}
