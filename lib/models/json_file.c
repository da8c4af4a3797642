#include "models/json_file.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

/* A config with the names of 20000 classes has about 2 MB. */
enum { MAX_MEGABYTES = 8, MAX_BYTES = MAX_MEGABYTES << 20, MAX_DEPTH = 64 };

typedef struct {
    const char *at;
    size_t length;
} span;

/* Reads one byte past the limit at most, so that a pipe or a device cannot go on for ever. */
static span read_file(const char *path, bool optional, hp_arena *arena, hp_parser *parser)
{
    hp_error error;
    char *bytes = hp_arena_alloc(arena, MAX_BYTES + 1, 1, &error);
    int file = bytes ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    size_t length = 0;
    ssize_t got = -1;
    for (bool more = file >= 0; more; more = got > 0 || (got < 0 && errno == EINTR)) {
        got = read(file, bytes + length, MAX_BYTES + 1 - length);
        length += got > 0 ? (size_t)got : 0;
    }
    bool ok = got == 0;
    if (!bytes)
        hp_refuse_memory(parser, path);
    else if (!ok && !(optional && errno == ENOENT))
        hp_refuse(parser, "%.200s: %m; give a model's folder or its config file, on disk", path);
    else if (length > MAX_BYTES)
        hp_refuse(parser, "%.200s: over the limit of %d MiB for a config; give the model's folder",
                  path, MAX_MEGABYTES);
    if (file >= 0)
        close(file);
    return ok && !parser->failed ? (span){bytes, length} : (span){0};
}

/* The length of `prefix` if the text starts with it, and otherwise 0. */
static size_t starts_with(span text, const char *prefix)
{
    size_t length = strlen(prefix);
    return length <= text.length && memcmp(text.at, prefix, length) == 0 ? length : 0;
}

static span skip(span text, size_t count)
{
    return (span){text.at + count, text.length - count};
}

/* The length of the string that starts the text, quotes included. */
static size_t string_length(span text)
{
    size_t length = 1;
    while (length < text.length && text.at[length] != '"')
        length += text.at[length] == '\\' ? 2 : 1;
    return length < text.length ? length + 1 : text.length;
}

/* Copies the text to `to`, with quotes around the words that Python writes for numbers that are not
 * finite. Returns false if it is nested too deeply. `to` needs twice the text's room. */
static bool make_standard(span *text, char *to)
{
    span rest = *text;
    size_t length = 0;
    for (int depth = 0; rest.length > 0;) {
        char first = *rest.at;
        depth += (first == '[' || first == '{') - (first == ']' || first == '}');
        if (depth > MAX_DEPTH)
            return false;
        size_t word = starts_with(rest, "NaN") + starts_with(rest, "Infinity") +
                      starts_with(rest, "-Infinity");
        size_t count = word ? word : first == '"' ? string_length(rest) : 1;
        if (word)
            to[length++] = '"';
        memcpy(to + length, rest.at, count);
        length += count;
        if (word)
            to[length++] = '"';
        rest = skip(rest, count);
    }
    *text = (span){to, length};
    return true;
}

typedef struct {
    span rest;
    bool starved;
} feeder;

/* Jansson drops a character that it has no memory for, and goes on. Only errno shows that, until
 * the next number clears it, so it is looked at before each byte. */
static size_t feed(void *to, size_t room, void *state)
{
    feeder *self = state;
    self->starved |= errno == ENOMEM;
    if (!room || !self->rest.length)
        return 0;
    *(char *)to = *self->rest.at;
    self->rest = skip(self->rest, 1);
    return 1;
}

json_t *hp_json_parse(const char *text, size_t length, size_t flags, json_error_t *fault)
{
    feeder self = {{text, length}};
    errno = 0;
    json_t *root = json_load_callback(feed, &self, flags, fault);
    if (!self.starved && errno != ENOMEM)
        return root;
    json_decref(root);
    errno = ENOMEM;
    return NULL;
}

static json_t *parse(span text, const char *path, hp_arena *arena, hp_parser *parser)
{
    hp_error error;
    text = skip(text, starts_with(text, "\xef\xbb\xbf"));
    char *room = hp_arena_alloc(arena, (int64_t)text.length + 1, 2, &error);
    if (!room)
        hp_refuse_memory(parser, path);
    else if (starts_with(text, "\xff\xfe") || starts_with(text, "\xfe\xff"))
        hp_refuse(parser, "%.200s: in UTF-16; save it as UTF-8", path);
    else if (starts_with(text, "version https://git-lfs"))
        hp_refuse(parser, "%.200s: only a pointer of Git LFS; fetch the file with git lfs pull",
                  path);
    else if (!make_standard(&text, room))
        hp_refuse(parser,
                  "%.200s: nested over the limit of %d levels, so it is not a model's config", path,
                  MAX_DEPTH);
    if (parser->failed)
        return NULL;
    json_error_t fault;
    json_t *root =
        hp_json_parse(text.at, text.length, JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL, &fault);
    if (json_is_object(root))
        return root;
    if (!root && errno == ENOMEM)
        hp_refuse_memory(parser, path);
    else if (root)
        hp_refuse(parser, "%.200s: holds a list, where a model's config is a JSON object", path);
    else
        hp_refuse(parser, "%.200s: not valid JSON, at line %d: %s; repair it or fetch it again",
                  path, fault.line, fault.text);
    json_decref(root);
    return NULL;
}

json_t *hp_json_file_load(const char *path, bool optional, hp_parser *parser)
{
    hp_arena arena = {0};
    span text = parser->failed ? (span){0} : read_file(path, optional, &arena, parser);
    json_t *root = text.at ? parse(text, path, &arena, parser) : NULL;
    hp_arena_free(&arena);
    return root;
}
