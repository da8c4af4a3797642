#include "cmd/batch/records.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "cmd/batch/lines.h"
#include "cmd/memory.h"

enum { VERSION = 1 };

/* The keys after `status`. A line has them all, so that each can be a table's column. */
static const char *const details[] = {"error",        "format",      "layout",    "shape",
                                      "dtype",        "digest",      "transform", "index",
                                      "output_bytes", "output_hash", "input_hash"};

static void set_status(json_t *line, const char *status)
{
    cli_json_set(line, "status", json_string(status));
    for (int i = 0; i < HP_COUNT(details); i++)
        cli_json_set(line, details[i], json_null());
}

static json_t *start_line(const cli_input *input, const char *output, const char *status)
{
    json_t *line = json_object();
    cli_json_set(line, "version", json_integer(VERSION));
    cli_json_set_path(line, "name", input->name);
    cli_json_set_path(line, "input", input->path);
    cli_json_set_path(line, "output", output);
    set_status(line, status);
    return line;
}

json_t *cli_line_of_result(const cli_input *input, const char *output, const hp_job *job)
{
    const hp_chain *chain = &job->chain;
    hp_layout layout = job->recipe->layout;
    bool channels_last = layout ? layout == HP_LAYOUT_HWC : chain->channels_last;
    hp_dims dims = hp_job_output_dims(job);
    json_t *line = start_line(input, output, "ok");
    cli_json_set(line, "format", json_string(hp_format_name(job->format)));
    cli_json_set(line, "layout",
                 json_string(channels_last && !hp_format_is_image(job->format) ? "hwc" : "chw"));
    cli_json_set(line, "shape", cli_json_dims(&dims));
    cli_json_set(line, "dtype", json_string(hp_type_name(chain->tensor.type)));
    cli_json_set(line, "digest", json_string(job->digest.text));
    const hp_transform *x = &chain->transform[HP_AXIS_W], *y = &chain->transform[HP_AXIS_H];
    if (!chain->warped)
        cli_json_set(line, "transform",
                     json_pack("[oooo]", cli_json_real(x->scale), cli_json_real(y->scale),
                               cli_json_real(x->shift), cli_json_real(y->shift)));
    return line;
}

/* Takes over `earlier`. */
static void copy_details(json_t *line, json_t *earlier)
{
    for (int i = 0; i < HP_COUNT(details); i++) {
        json_t *value = json_object_get(earlier, details[i]);
        if (value && strcmp(details[i], "error") != 0)
            cli_json_set(line, details[i], json_incref(value));
    }
    json_decref(earlier);
}

json_t *cli_line_of_failure(const cli_input *input, const hp_error *error, json_t *replacement)
{
    char *output = cli_json_get_path(replacement, "output");
    json_t *line = start_line(input, output, "failed");
    free(output);
    copy_details(line, replacement);
    char *cause = NULL;
    int length = asprintf(&cause, "%s%s%s", error->file ? error->file : "", error->file ? ": " : "",
                          error->text);
    cli_json_set(line, "error", cli_json_text(cli_need(length < 0 ? NULL : cause)));
    free(cause);
    return line;
}

json_t *cli_line_of_skip(const cli_input *input, const char *output, json_t *earlier)
{
    json_t *line = start_line(input, output, "skipped");
    copy_details(line, earlier);
    return line;
}

void cli_line_set_files(json_t *line, const hp_fingerprint *output, const hp_fingerprint *input)
{
    if (*output->hash) {
        cli_json_set(line, "output_bytes", json_integer(output->bytes));
        cli_json_set(line, "output_hash", json_string(output->hash));
    }
    if (*input->hash)
        cli_json_set(line, "input_hash", json_string(input->hash));
}

int64_t cli_line_set_index(json_t *line, int64_t index)
{
    enum { BATCH_RANK = 4 };
    cli_json_set(line, "index", json_integer(index));
    const json_t *shape = json_object_get(line, "shape");
    json_int_t items = json_integer_value(json_array_get(shape, 0));
    return json_array_size(shape) >= BATCH_RANK ? hp_clamp(items, 0, HP_TOO_LARGE) : 1;
}

void cli_line_mark_failed(json_t *line, const char *cause)
{
    set_status(line, "failed");
    cli_json_set(line, "error", cli_json_text(cause));
}

static bool says(const json_t *line, const char *key, const char *word)
{
    const char *text = json_string_value(json_object_get(line, key));
    return text && strcmp(text, word) == 0;
}

bool cli_line_is_failure(const json_t *line)
{
    return says(line, "status", "failed");
}

bool cli_line_is_of_manifest(const json_t *line)
{
    return json_is_number(json_object_get(line, "version")) &&
           json_is_string(json_object_get(line, "name")) && json_object_get(line, "input") &&
           (says(line, "status", "ok") || says(line, "status", "skipped") ||
            cli_line_is_failure(line));
}

/* Leaves `hash` empty for null or no key. */
static bool read_hash(const json_t *line, const char *key, char *hash)
{
    const json_t *value = json_object_get(line, key);
    if (json_string_length(value) != HP_FINGERPRINT_DIGITS)
        return !value || json_is_null(value);
    memcpy(hash, json_string_value(value), HP_FINGERPRINT_DIGITS + 1);
    return true;
}

/* Returns the key whose value is wrong, if any. */
static const char *read_result(const json_t *line, cli_record *record)
{
    record->predates_hashes = !json_object_get(line, "output_hash");
    record->output.bytes = json_integer_value(json_object_get(line, "output_bytes"));
    if (!read_hash(line, "output_hash", record->output.hash))
        return "output_hash";
    if (!read_hash(line, "input_hash", record->input_hash))
        return "input_hash";
    if (cli_line_is_failure(line))
        return NULL;
    if (!says(line, "status", "ok") && !says(line, "status", "skipped"))
        return "status";
    for (hp_format format = HP_FORMAT_PNG; format <= HP_FORMAT_RAW; format++)
        record->format = says(line, "format", hp_format_name(format)) ? format : record->format;
    if (record->format == HP_FORMAT_NONE)
        return "format";
    record->layout = says(line, "layout", "hwc") ? HP_LAYOUT_HWC : HP_LAYOUT_CHW;
    if (record->layout == HP_LAYOUT_CHW && !says(line, "layout", "chw"))
        return "layout";
    const char *dtype = json_string_value(json_object_get(line, "dtype"));
    if (!dtype || !hp_type_named(dtype, &record->type))
        return "dtype";
    const char *digest = json_string_value(json_object_get(line, "digest"));
    if (!digest || strlen(digest) != HP_DIGEST_DIGITS)
        return "digest";
    memcpy(record->digest.text, digest, sizeof record->digest.text);
    return NULL;
}

static bool add_record(cli_records *records, const cli_lines *lines, const json_t *line,
                       hp_error *error)
{
    double version = json_number_value(json_object_get(line, "version"));
    if (version > VERSION)
        return hp_fail(error,
                       "line %" PRId64 " is of version %g, and this halfpix reads version %d; "
                       "use a later release",
                       lines->number, version, VERSION);
    cli_record record = {
        .offset = lines->offset, .length = (int64_t)strlen(lines->text), .format = HP_FORMAT_NONE};
    char *name = cli_json_get_path(line, "name");
    const char *wrong = version < 1 ? "version" : !name ? "name" : read_result(line, &record);
    if (!wrong) {
        record.name = cli_keep_text("%s", name);
        records->at = cli_make_room(records->at, records->count, &records->room, sizeof record);
        records->at[records->count++] = record;
    }
    free(name);
    return !wrong || hp_fail(error,
                             "line %" PRId64 " has no valid \"%s\", so it is no manifest's; see "
                             "halfpix-manifest(5)",
                             lines->number, wrong);
}

static bool read_line(cli_records *records, const cli_lines *lines, hp_error *error)
{
    json_error_t problem;
    json_t *line = json_loads(lines->text, JSON_REJECT_DUPLICATES, &problem);
    if (!line)
        return hp_fail(error, "line %" PRId64 " is not JSON: %s; a manifest has one object a line",
                       lines->number, problem.text);
    bool ok = add_record(records, lines, line, error);
    json_decref(line);
    return ok;
}

static int by_name(const void *left, const void *right)
{
    return strcmp(((const cli_record *)left)->name, ((const cli_record *)right)->name);
}

static int by_name_then_last_first(const void *left, const void *right)
{
    int order = by_name(left, right);
    int64_t a = ((const cli_record *)left)->offset, b = ((const cli_record *)right)->offset;
    return order ? order : (a < b) - (a > b);
}

static void keep_last_of_each_name(cli_records *records)
{
    if (records->count == 0)
        return;
    qsort(records->at, records->count, sizeof *records->at, by_name_then_last_first);
    int64_t kept = 1;
    for (int64_t i = 1; i < records->count; i++)
        if (by_name(&records->at[i], &records->at[kept - 1]) != 0)
            records->at[kept++] = records->at[i];
    records->count = kept;
}

bool cli_records_read(cli_records *records, const char *path, cli_forgiveness forgiveness,
                      hp_error *error)
{
    cli_lines lines;
    bool ok = cli_lines_open(&lines, path, false, error);
    lines.allows_zeros = forgiveness != CLI_FORGIVE_NONE;
    while (ok && (ok = cli_lines_next(&lines, error)) && lines.text) {
        if (lines.after_zeros)
            continue;
        if (read_line(records, &lines, error)) {
            records->whole_bytes = lines.next_offset;
            records->unended = !lines.ended;
        } else {
            ok =
                forgiveness == CLI_FORGIVE_ALL || (forgiveness == CLI_FORGIVE_CUTS && !lines.ended);
        }
    }
    cli_lines_close(&lines);
    keep_last_of_each_name(records);
    return ok;
}

cli_record *cli_records_find(const cli_records *records, const char *name)
{
    cli_record wanted = {.name = name};
    return records->count ? bsearch(&wanted, records->at, records->count, sizeof wanted, by_name)
                          : NULL;
}

void cli_records_free(cli_records *records)
{
    free(records->at);
    *records = (cli_records){0};
}
