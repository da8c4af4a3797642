#include "cmd/manifest/record.h"

#include <inttypes.h>
#include <stdlib.h>

static const char *const text_keys[CLI_TEXTS] = {"name",  "input",   "output",
                                                 "error", "part_of", "member"};
static const char *const statuses[CLI_OUTCOMES] = {"ok", "skipped", "failed", "too_small"};

cli_record cli_record_of(const cli_input *input, const char *output, cli_outcome status)
{
    const cli_part *part = input->part;
    return (cli_record){{input->name, input->path, output, NULL, part ? part->of : NULL,
                         part ? part->member : NULL},
                        status,
                        .frame = part ? part->frame : CLI_UNNUMBERED,
                        .item = part ? part->item : CLI_UNNUMBERED,
                        .index = CLI_UNNUMBERED,
                        .images = CLI_UNNUMBERED};
}

void cli_record_set_result(cli_record *record, const hp_job *job)
{
    const hp_chain *chain = &job->chain;
    hp_layout layout = job->recipe->layout;
    bool channels_last = layout ? layout == HP_LAYOUT_HWC : chain->channels_last;
    int64_t item = record->item == CLI_UNNUMBERED ? HP_EVERY_ITEM : record->item;
    hp_transform transform[2] = {0};
    bool has_transform = hp_chain_transform(chain, item, transform);
    hp_transform x = transform[HP_AXIS_W], y = transform[HP_AXIS_H];
    record->result = (cli_result){
        .format = job->format,
        .layout = channels_last && !job->format->image ? HP_LAYOUT_HWC : HP_LAYOUT_CHW,
        .type = chain->tensor.type,
        .shape = hp_job_output_dims(job),
        .grid = {chain->grid[HP_AXIS_W] ? 2 : 0, {chain->grid[HP_AXIS_H], chain->grid[HP_AXIS_W]}},
        .pictures = hp_job_carries_pictures(job, job->format) ? job->reader.pictures : 0,
        .digest = job->digest,
        .has_transform = has_transform,
        .transform = {x.scale, y.scale, x.shift, y.shift},
        .matrix = hp_chain_matrix(chain, item)};
}

void cli_record_revoke(cli_record *record, cli_outcome status, const char *error)
{
    record->text[CLI_OUTPUT] = NULL;
    record->text[CLI_ERROR] = error;
    record->status = status;
    record->index = CLI_UNNUMBERED;
    record->result = (cli_result){0};
}

static json_t *number_if(bool known, int64_t number)
{
    return known ? json_integer(number) : json_null();
}

static json_t *text_if(bool known, const char *text)
{
    return known ? json_string(text) : json_null();
}

static json_t *hexadecimal(cli_key hash)
{
    return cli_is_key(hash) ? json_sprintf("%016" PRIx64 "%016" PRIx64, hash.high, hash.low)
                            : json_null();
}

static json_t *reals(const double *numbers, int count)
{
    json_t *array = json_array();
    for (int i = 0; i < count; i++)
        json_array_append_new(array, cli_json_real(numbers[i] + 0.0)); /* + 0 turns -0 into 0 */
    return array;
}

char *cli_record_print(const cli_record *record)
{
    const cli_result *result = &record->result;
    const hp_matrix *matrix = &result->matrix;
    bool made = result->format, hashed = cli_is_key(record->output.hash);
    /* A number with so many digits would not survive other programs. */
    char time[48];
    snprintf(time, sizeof time, "%lld.%09ld", (long long)record->input.time.tv_sec,
             record->input.time.tv_nsec);

    json_t *line = json_object();
    json_object_set_new(line, "version", json_integer(CLI_MANIFEST_VERSION));
    for (int i = CLI_NAME; i <= CLI_OUTPUT; i++)
        cli_json_set_path(line, text_keys[i], record->text[i]);
    json_object_set_new(line, "status", json_string(statuses[record->status]));
    json_object_set_new(line, "error", cli_json_text(record->text[CLI_ERROR]));
    json_object_set_new(line, "format", cli_json_text(made ? result->format->name : NULL));
    json_object_set_new(line, "layout",
                        text_if(made, result->layout == HP_LAYOUT_HWC ? "hwc" : "chw"));
    json_object_set_new(line, "shape", made ? cli_json_dims(&result->shape) : json_null());
    json_object_set_new(line, "dtype", text_if(made, hp_type_name(result->type)));
    json_object_set_new(line, "digest", text_if(made, result->digest.text));
    json_object_set_new(line, "transform",
                        result->has_transform ? reals(result->transform, 4) : json_null());
    json_object_set_new(line, "grid",
                        result->grid.rank ? cli_json_dims(&result->grid) : json_null());
    json_object_set_new(line, "index", number_if(record->index >= 0, record->index));
    json_object_set_new(line, "output_bytes", number_if(hashed, record->output.bytes));
    json_object_set_new(line, "output_hash", hexadecimal(record->output.hash));
    json_object_set_new(line, "input_hash", hexadecimal(record->input_hash));
    json_object_set_new(line, "images", number_if(record->images >= 0, record->images));
    for (int i = CLI_PART_OF; i <= CLI_MEMBER; i++)
        cli_json_set_path(line, text_keys[i], record->text[i]);
    json_object_set_new(line, "frame", number_if(record->frame >= 0, record->frame));
    json_object_set_new(line, "item", number_if(record->item >= 0, record->item));
    json_object_set_new(line, "matrix",
                        hp_matrix_exists(matrix)
                            ? json_pack("[ooo]", reals(matrix->at[0], 3), reals(matrix->at[1], 3),
                                        reals(matrix->at[2], 3))
                            : json_null());
    json_object_set_new(line, "pictures", number_if(result->pictures, result->pictures));
    json_object_set_new(line, "recipe", hexadecimal(record->recipe));
    json_object_set_new(line, "input_bytes", number_if(record->input.known, record->input.bytes));
    json_object_set_new(line, "input_time", text_if(record->input.known, time));
    return cli_json_line(line);
}

/* CLI_OUTCOMES if it has none. */
static cli_outcome read_status(const json_t *line)
{
    cli_outcome status = 0;
    while (status < CLI_OUTCOMES && !cli_json_has_text(line, "status", statuses[status]))
        status++;
    return status;
}

bool cli_record_is_line(const json_t *line)
{
    return json_is_number(json_object_get(line, "version")) &&
           json_is_string(json_object_get(line, "name")) && json_object_get(line, "input") &&
           read_status(line) != CLI_OUTCOMES;
}

bool cli_record_could_start(const char *text)
{
    static const char start[] = "{\"version\":1,\"name\":\"";
    return strncmp(text, start, hp_min((int64_t)strlen(text), sizeof start - 1)) == 0;
}

static int64_t read_number(const json_t *line, const char *key)
{
    const json_t *value = json_object_get(line, key);
    return json_is_integer(value) ? json_integer_value(value) : CLI_UNNUMBERED;
}

/* Leaves `hash` as it is for null or no key. */
static bool read_hash(const json_t *line, const char *key, cli_key *hash)
{
    const json_t *value = json_object_get(line, key);
    if (json_string_length(value) != HP_DIGEST_DIGITS)
        return !value || json_is_null(value);
    return sscanf(json_string_value(value), "%16" SCNx64 "%16" SCNx64, &hash->high, &hash->low) ==
           2;
}

static hp_dims read_dims(const json_t *array)
{
    hp_dims dims = {(int)hp_min((int64_t)json_array_size(array), HP_MAX_RANK)};
    for (int i = 0; i < dims.rank; i++)
        dims.size[i] = json_integer_value(json_array_get(array, i));
    return dims;
}

static bool read_reals(const json_t *array, double *numbers, int count)
{
    for (int i = 0; i < count; i++)
        numbers[i] = json_number_value(json_array_get(array, i));
    return json_is_array(array);
}

static const char *read_result(cli_result *result, const json_t *line)
{
    result->format = hp_codec_named(json_string_value(json_object_get(line, "format")));
    if (!result->format)
        return "format";
    result->layout = cli_json_has_text(line, "layout", "hwc") ? HP_LAYOUT_HWC : HP_LAYOUT_CHW;
    if (result->layout == HP_LAYOUT_CHW && !cli_json_has_text(line, "layout", "chw"))
        return "layout";
    const char *dtype = json_string_value(json_object_get(line, "dtype"));
    if (!dtype || !hp_type_named(dtype, &result->type))
        return "dtype";
    const json_t *digest = json_object_get(line, "digest");
    if (json_string_length(digest) != HP_DIGEST_DIGITS)
        return "digest";
    memcpy(result->digest.text, json_string_value(digest), sizeof result->digest.text);
    result->shape = read_dims(json_object_get(line, "shape"));
    result->grid = read_dims(json_object_get(line, "grid"));
    result->pictures = hp_max(read_number(line, "pictures"), 0);
    result->has_transform = read_reals(json_object_get(line, "transform"), result->transform, 4);
    for (int row = 0; row < 3; row++)
        read_reals(json_array_get(json_object_get(line, "matrix"), row), result->matrix.at[row], 3);
    return NULL;
}

static cli_stamp read_stamp(const json_t *line)
{
    const char *time = json_string_value(json_object_get(line, "input_time"));
    if (!time)
        return (cli_stamp){0};
    char *dot;
    cli_stamp stamp = {true, read_number(line, "input_bytes"), {strtoll(time, &dot, 10)}};
    stamp.time.tv_nsec = *dot ? strtol(dot + 1, NULL, 10) : 0;
    return stamp;
}

const char *cli_record_read(cli_record *record, const json_t *line, hp_arena *arena)
{
    *record = (cli_record){.status = read_status(line),
                           .frame = read_number(line, "frame"),
                           .item = read_number(line, "item"),
                           .index = read_number(line, "index"),
                           .images = read_number(line, "images"),
                           .output.bytes = read_number(line, "output_bytes"),
                           .input = read_stamp(line)};
    for (int i = 0; i < CLI_TEXTS; i++)
        record->text[i] = cli_json_get_path(line, text_keys[i], arena);
    const char *wrong = read_result(&record->result, line);
    if (wrong)
        record->result = (cli_result){0};
    return json_number_value(json_object_get(line, "version")) < 1       ? "version"
           : !record->text[CLI_NAME]                                     ? "name"
           : record->status == CLI_OUTCOMES                              ? "status"
           : !read_hash(line, "output_hash", &record->output.hash)       ? "output_hash"
           : !read_hash(line, "input_hash", &record->input_hash)         ? "input_hash"
           : !read_hash(line, "recipe", &record->recipe)                 ? "recipe"
           : record->status == CLI_DONE || record->status == CLI_SKIPPED ? wrong
                                                                         : NULL;
}
