#include "cmd/manifest/index.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "cmd/files/text_reader.h"
#include "cmd/memory.h"

static void add_entry(cli_manifest_index *index, const cli_text_reader *reader,
                      const cli_record *record)
{
    int64_t known = cli_table_get(&index->by_name, cli_key_of_text(record->text[CLI_NAME]));
    const char *name = cli_keep_text("%s", record->text[CLI_NAME]), *of = record->text[CLI_PART_OF];
    /* A run that made the same archive again may have been killed after some of its lines. */
    bool repeated = known && cli_same_key(index->at[known - 1].output_hash, record->output.hash);
    int64_t order = repeated ? index->at[known - 1].order : reader->offset;
    const char *last = index->count ? index->at[index->count - 1].whole : "";
    if (!known) {
        index->at = cli_make_room(index->at, index->count, &index->room, sizeof *index->at);
        cli_table_set(&index->by_name, cli_key_of_text(name), known = ++index->count);
    }
    const cli_result *result = &record->result;
    const char *whole = !of ? name : strcmp(of, last) == 0 ? last : cli_keep_text("%s", of);
    index->at[known - 1] = (cli_manifest_entry){
        .name = name,
        .whole = whole,
        .offset = reader->offset,
        .length = reader->length,
        .order = order,
        .status = record->status,
        .output_hash = record->output.hash,
        .format = result->format,
        .layout = result->layout,
        .type = result->type,
        .digest = result->digest,
        .in_colour = result->shape.size[result->shape.rank == 5] > 1,
        .replaced = cli_is_key(record->input_hash),
    };
}

static bool add_line(cli_manifest_index *index, const cli_text_reader *reader, const json_t *line,
                     hp_error *error)
{
    double version = json_number_value(json_object_get(line, "version"));
    if (version > CLI_MANIFEST_VERSION)
        return hp_fail(error,
                       "line %" PRId64 " is of version %g, and this halfpix reads version %d; "
                       "use a later release",
                       reader->number, version, CLI_MANIFEST_VERSION);
    hp_arena arena = {0};
    cli_record record;
    const char *wrong = cli_record_read(&record, line, &arena);
    if (!wrong)
        add_entry(index, reader, &record);
    hp_arena_free(&arena);
    return !wrong || hp_fail(error,
                             "line %" PRId64 " has no valid \"%s\", so this is not a manifest; see "
                             "halfpix-manifest(5)",
                             reader->number, wrong);
}

static bool read_line(cli_manifest_index *index, const cli_text_reader *reader,
                      cli_forgiveness forgiveness, hp_error *error)
{
    json_error_t problem;
    json_t *line = json_loadb(reader->text, reader->length, JSON_REJECT_DUPLICATES, &problem);
    bool zeros = (int64_t)strlen(reader->text) < reader->length;
    bool starts_well = line ? cli_record_is_line(line)
                            : !reader->ended && !zeros && cli_record_could_start(reader->text);
    index->foreign &= !starts_well;
    bool ok =
        line ? add_line(index, reader, line, error)
             : hp_fail(error, "line %" PRId64 " is not JSON: %s; a manifest has one object a line",
                       reader->number, problem.text);
    json_decref(line);
    if (ok) {
        index->whole_bytes = reader->next_offset;
        index->unended = !reader->ended;
    }
    if (forgiveness == CLI_FORGIVE_NONE)
        return ok;
    return !index->foreign && (ok || forgiveness == CLI_FORGIVE_ALL || zeros || !reader->ended);
}

static int by_whole_then_order(const void *left, const void *right)
{
    const cli_manifest_entry *a = left, *b = right;
    int order = strcmp(a->whole, b->whole);
    return order ? order : (a->order > b->order) - (a->order < b->order);
}

bool cli_manifest_index_read(cli_manifest_index *index, hp_source source,
                             cli_forgiveness forgiveness, hp_error *error)
{
    cli_text_reader reader;
    bool ok = cli_text_reader_open(&reader, source, false, error);
    reader.allows_zeros = forgiveness != CLI_FORGIVE_NONE;
    index->foreign = ok; /* until its first line shows otherwise */
    while (ok && (ok = cli_text_reader_next(&reader, error)) && reader.text)
        ok = read_line(index, &reader, forgiveness, error);
    index->foreign &= !ok;
    cli_text_reader_close(&reader);
    if (index->count)
        qsort(index->at, index->count, sizeof *index->at, by_whole_then_order);
    for (int64_t i = 0; i < index->count; i++)
        cli_table_set(&index->by_name, cli_key_of_text(index->at[i].name), i + 1);
    return ok;
}

cli_manifest_entry *cli_manifest_index_find(const cli_manifest_index *index, const char *name)
{
    int64_t found = cli_table_get(&index->by_name, cli_key_of_text(name));
    return found ? &index->at[found - 1] : NULL;
}

cli_manifest_entries cli_manifest_index_find_all(const cli_manifest_index *index, const char *name)
{
    int64_t first = 0, count = 0;
    for (int64_t end = index->count; first < end;) {
        int64_t middle = (first + end) / 2;
        if (strcmp(index->at[middle].whole, name) < 0)
            first = middle + 1;
        else
            end = middle;
    }
    while (first + count < index->count && strcmp(index->at[first + count].whole, name) == 0)
        count++;
    return (cli_manifest_entries){count ? index->at + first : NULL, count};
}

void cli_manifest_index_free(cli_manifest_index *index)
{
    cli_table_free(&index->by_name);
    free(index->at);
}
