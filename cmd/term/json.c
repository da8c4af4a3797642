#include "cmd/term/json.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "cmd/memory.h"
#include "cmd/term/streams.h"

#define REPLACEMENT "\xef\xbf\xbd"

enum { KEY_BYTES = 32, LONGEST_LETTER = 4 };

static void *allocate(size_t bytes)
{
    return cli_need(malloc(bytes));
}

void cli_json_exit_without_memory(void)
{
    json_set_alloc_funcs(allocate, free);
}

/* The bytes of the letter that starts the text, or 0 if it is not UTF-8. */
static size_t letter_bytes(const char *text)
{
    for (size_t bytes = 1; bytes <= LONGEST_LETTER && text[bytes - 1]; bytes++) {
        json_t *letter = json_stringn(text, bytes);
        bool valid = letter != NULL;
        json_decref(letter);
        if (valid)
            return bytes;
    }
    return 0;
}

json_t *cli_json_text(const char *text)
{
    json_t *string = text ? json_string(text) : json_null();
    if (string || !text)
        return string;
    char *mended = cli_reallocate(NULL, (int64_t)strlen(text), strlen(REPLACEMENT)), *to = mended;
    while (*text) {
        size_t bytes = letter_bytes(text);
        to = bytes ? mempcpy(to, text, bytes) : mempcpy(to, REPLACEMENT, strlen(REPLACEMENT));
        text += bytes ? bytes : 1;
    }
    string = json_stringn(mended, to - mended);
    free(mended);
    return string;
}

void cli_json_set_path(json_t *object, const char *key, const char *path)
{
    json_t *string = cli_json_text(path);
    json_object_set_new(object, key, string);
    if (!path || strcmp(json_string_value(string), path) == 0)
        return;
    char hex_key[KEY_BYTES], *hex = cli_reallocate(NULL, (int64_t)strlen(path) + 1, 2);
    snprintf(hex_key, sizeof hex_key, "%s_hex", key);
    for (size_t i = 0; path[i]; i++)
        snprintf(hex + 2 * i, 3, "%02x", (unsigned char)path[i]);
    json_object_set_new(object, hex_key, json_string(hex));
    free(hex);
}

const char *cli_json_get_path(const json_t *object, const char *key, hp_arena *arena)
{
    char hex_key[KEY_BYTES];
    snprintf(hex_key, sizeof hex_key, "%s_hex", key);
    const char *hex = json_string_value(json_object_get(object, hex_key));
    const char *text = json_string_value(json_object_get(object, key));
    if (!hex)
        return text ? cli_text(arena, "%s", text) : NULL;
    size_t digits = strspn(hex, "0123456789abcdef");
    if (hex[digits] || digits % 2)
        return NULL;
    char *path = cli_new(arena, (int64_t)digits / 2 + 1, char);
    for (size_t i = 0; i < digits; i += 2)
        path[i / 2] = (char)strtol((char[]){hex[i], hex[i + 1], '\0'}, NULL, 16);
    return path;
}

bool cli_json_has_text(const json_t *object, const char *key, const char *word)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text && strcmp(text, word) == 0;
}

json_t *cli_json_real(double number)
{
    return isfinite(number) ? json_real(number) : json_null();
}

json_t *cli_json_dims(const hp_dims *dims)
{
    json_t *array = json_array();
    for (int i = 0; i < dims->rank; i++)
        json_array_append_new(array, json_integer(dims->size[i]));
    return array;
}

char *cli_json_line(json_t *object)
{
    char *text = cli_need(json_dumps(object, JSON_COMPACT));
    json_decref(object);
    size_t length = strlen(text);
    text = cli_reallocate(text, (int64_t)length + 2, 1);
    memcpy(text + length, "\n", 2);
    return text;
}

void cli_json_print(json_t *object)
{
    char *line = cli_json_line(object);
    fputs(line, cli_stdout);
    free(line);
}
