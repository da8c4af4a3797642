#include "cmd/manifest/index.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "cmd/files/text_reader.h"
#include "cmd/manifest/line.h"
#include "cmd/memory.h"

/* Leaves `hash` empty for null or no key. */
static bool read_hash(const json_t *line, const char *key, char *hash)
{
    const json_t *value = json_object_get(line, key);
    if (json_string_length(value) != CLI_FINGERPRINT_DIGITS)
        return !value || json_is_null(value);
    memcpy(hash, json_string_value(value), CLI_FINGERPRINT_DIGITS + 1);
    return true;
}

/* Returns the key whose value is wrong, if any. */
static const char *read_result(const json_t *line, cli_manifest_entry *entry)
{
    entry->predates_hashes = !json_object_get(line, "output_hash");
    entry->output.bytes = json_integer_value(json_object_get(line, "output_bytes"));
    entry->images = json_integer_value(json_object_get(line, "images"));
    if (!read_hash(line, "output_hash", entry->output.hash))
        return "output_hash";
    if (!read_hash(line, "input_hash", entry->input_hash))
        return "input_hash";
    if (cli_manifest_line_is_failure(line))
        return NULL;
    if (!cli_json_has_text(line, "status", "ok") && !cli_json_has_text(line, "status", "skipped"))
        return "status";
    entry->format = hp_codec_named(json_string_value(json_object_get(line, "format")));
    if (!entry->format)
        return "format";
    entry->layout = cli_json_has_text(line, "layout", "hwc") ? HP_LAYOUT_HWC : HP_LAYOUT_CHW;
    if (entry->layout == HP_LAYOUT_CHW && !cli_json_has_text(line, "layout", "chw"))
        return "layout";
    const char *dtype = json_string_value(json_object_get(line, "dtype"));
    if (!dtype || !hp_type_named(dtype, &entry->type))
        return "dtype";
    const char *digest = json_string_value(json_object_get(line, "digest"));
    if (!digest || strlen(digest) != HP_DIGEST_DIGITS)
        return "digest";
    memcpy(entry->digest.text, digest, sizeof entry->digest.text);
    return NULL;
}

static const char *name_of_whole(const cli_manifest_index *index, const json_t *line,
                                 const char *name)
{
    char *of = cli_json_get_path(line, "part_of");
    const char *last = index->count ? index->at[index->count - 1].whole : "";
    const char *whole = !of ? name : strcmp(of, last) == 0 ? last : cli_keep_text("%s", of);
    free(of);
    return whole;
}

static bool add_entry(cli_manifest_index *index, const cli_text_reader *reader, const json_t *line,
                      hp_error *error)
{
    double version = json_number_value(json_object_get(line, "version"));
    if (version > CLI_MANIFEST_VERSION)
        return hp_fail(error,
                       "line %" PRId64 " is of version %g, and this halfpix reads version %d; "
                       "use a later release",
                       reader->number, version, CLI_MANIFEST_VERSION);
    cli_manifest_entry entry = {
        .offset = reader->offset, .length = (int64_t)strlen(reader->text), .format = NULL};
    char *name = cli_json_get_path(line, "name");
    const char *wrong = version < 1 ? "version" : !name ? "name" : read_result(line, &entry);
    if (!wrong) {
        entry.name = cli_keep_text("%s", name);
        entry.whole = name_of_whole(index, line, entry.name);
        index->at = cli_make_room(index->at, index->count, &index->room, sizeof entry);
        index->at[index->count++] = entry;
    }
    free(name);
    return !wrong || hp_fail(error,
                             "line %" PRId64 " has no valid \"%s\", so this is not a manifest; see "
                             "halfpix-manifest(5)",
                             reader->number, wrong);
}

static bool read_line(cli_manifest_index *index, const cli_text_reader *reader, hp_error *error)
{
    json_error_t problem;
    json_t *line = json_loads(reader->text, JSON_REJECT_DUPLICATES, &problem);
    if (!line)
        return hp_fail(error, "line %" PRId64 " is not JSON: %s; a manifest has one object a line",
                       reader->number, problem.text);
    bool ok = add_entry(index, reader, line, error);
    json_decref(line);
    return ok;
}

static int by_name(const void *left, const void *right)
{
    return strcmp(((const cli_manifest_entry *)left)->name,
                  ((const cli_manifest_entry *)right)->name);
}

static int by_name_then_last_first(const void *left, const void *right)
{
    int order = by_name(left, right);
    int64_t a = ((const cli_manifest_entry *)left)->offset,
            b = ((const cli_manifest_entry *)right)->offset;
    return order ? order : (a < b) - (a > b);
}

static void keep_last_of_each_name(cli_manifest_index *index)
{
    if (index->count == 0)
        return;
    qsort(index->at, index->count, sizeof *index->at, by_name_then_last_first);
    int64_t kept = 1;
    for (int64_t i = 1; i < index->count; i++)
        if (by_name(&index->at[i], &index->at[kept - 1]) != 0)
            index->at[kept++] = index->at[i];
    index->count = kept;
}

static int by_whole_then_offset(const void *left, const void *right)
{
    const cli_manifest_entry *a = *(cli_manifest_entry *const *)left,
                             *b = *(cli_manifest_entry *const *)right;
    int order = strcmp(a->whole, b->whole);
    return order ? order : (a->offset > b->offset) - (a->offset < b->offset);
}

static void sort_by_whole(cli_manifest_index *index)
{
    index->by_whole = cli_reallocate(NULL, index->count, sizeof(cli_manifest_entry *));
    for (int64_t i = 0; i < index->count; i++)
        index->by_whole[i] = &index->at[i];
    qsort(index->by_whole, index->count, sizeof(cli_manifest_entry *), by_whole_then_offset);
}

bool cli_manifest_index_read(cli_manifest_index *index, hp_source source,
                             cli_forgiveness forgiveness, hp_error *error)
{
    cli_text_reader reader;
    bool ok = cli_text_reader_open(&reader, source, false, error);
    reader.allows_zeros = forgiveness != CLI_FORGIVE_NONE;
    while (ok && (ok = cli_text_reader_next(&reader, error)) && reader.text) {
        if (reader.after_zeros)
            continue;
        if (read_line(index, &reader, error)) {
            index->whole_bytes = reader.next_offset;
            index->unended = !reader.ended;
        } else {
            ok = forgiveness == CLI_FORGIVE_ALL ||
                 (forgiveness == CLI_FORGIVE_CUTS && !reader.ended);
        }
    }
    cli_text_reader_close(&reader);
    keep_last_of_each_name(index);
    sort_by_whole(index);
    return ok;
}

cli_manifest_entry *cli_manifest_index_find(const cli_manifest_index *index, const char *name)
{
    cli_manifest_entry wanted = {.name = name};
    return index->count ? bsearch(&wanted, index->at, index->count, sizeof wanted, by_name) : NULL;
}

cli_manifest_entries cli_manifest_index_find_all(const cli_manifest_index *index, const char *name)
{
    int64_t first = 0, count = 0;
    for (int64_t end = index->count; first < end;) {
        int64_t middle = (first + end) / 2;
        if (strcmp(index->by_whole[middle]->whole, name) < 0)
            first = middle + 1;
        else
            end = middle;
    }
    while (first + count < index->count && strcmp(index->by_whole[first + count]->whole, name) == 0)
        count++;
    return (cli_manifest_entries){count ? index->by_whole + first : NULL, count};
}

void cli_manifest_index_free(cli_manifest_index *index)
{
    free(index->by_whole);
    free(index->strays);
    free(index->at);
    *index = (cli_manifest_index){0};
}
