#include "cmd/manifest/line.h"

#include <stdlib.h>
#include <string.h>

#include "cmd/memory.h"

/* The keys after `status`. A line has them all, so that each can be a table's column. */
static const char *const details[] = {
    "error", "format", "layout",       "shape",       "dtype",      "digest", "transform",
    "grid",  "index",  "output_bytes", "output_hash", "input_hash", "images"};

static void set_status(json_t *line, const char *status)
{
    cli_json_set(line, "status", json_string(status));
    for (int i = 0; i < HP_COUNT(details); i++)
        cli_json_set(line, details[i], json_null());
}

static json_t *number_or_null(int64_t number)
{
    return number == CLI_UNNUMBERED ? json_null() : json_integer(number);
}

static json_t *start_line(const cli_input *input, const char *output, const char *status)
{
    json_t *line = json_object();
    cli_json_set(line, "version", json_integer(CLI_MANIFEST_VERSION));
    cli_json_set_path(line, "name", input->name);
    cli_json_set_path(line, "input", input->path);
    cli_json_set_path(line, "output", output);
    set_status(line, status);
    const cli_part *part = input->part;
    cli_json_set_path(line, "part_of", part ? part->of : NULL);
    cli_json_set_path(line, "member", part ? part->member : NULL);
    cli_json_set(line, "frame", number_or_null(part ? part->frame : CLI_UNNUMBERED));
    cli_json_set(line, "item", number_or_null(part ? part->item : CLI_UNNUMBERED));
    return line;
}

json_t *cli_manifest_line_of_result(const cli_input *input, const char *output, const hp_job *job)
{
    const hp_chain *chain = &job->chain;
    hp_layout layout = job->recipe->layout;
    bool channels_last = layout ? layout == HP_LAYOUT_HWC : chain->channels_last;
    hp_dims dims = hp_job_output_dims(job);
    json_t *line = start_line(input, output, "ok");
    cli_json_set(line, "format", json_string(job->format->name));
    cli_json_set(line, "layout", json_string(channels_last && !job->format->image ? "hwc" : "chw"));
    cli_json_set(line, "shape", cli_json_dims(&dims));
    cli_json_set(line, "dtype", json_string(hp_type_name(chain->tensor.type)));
    cli_json_set(line, "digest", json_string(job->digest.text));
    hp_transform transform[2];
    const hp_transform *x = &transform[HP_AXIS_W], *y = &transform[HP_AXIS_H];
    bool one_item = input->part && input->part->item != CLI_UNNUMBERED;
    if (hp_chain_transform(chain, one_item ? input->part->item : HP_EVERY_ITEM, transform))
        cli_json_set(line, "transform",
                     json_pack("[oooo]", cli_json_real(x->scale), cli_json_real(y->scale),
                               cli_json_real(x->shift), cli_json_real(y->shift)));
    hp_dims grid = {2, {chain->grid[HP_AXIS_H], chain->grid[HP_AXIS_W]}};
    if (chain->grid[HP_AXIS_W])
        cli_json_set(line, "grid", cli_json_dims(&grid));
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

json_t *cli_manifest_line_of_failure(const cli_input *input, const hp_error *error,
                                     json_t *replacement)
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

json_t *cli_manifest_line_of_skip(const cli_input *input, const char *output, json_t *earlier)
{
    json_t *line = start_line(input, output, "skipped");
    copy_details(line, earlier);
    return line;
}

void cli_manifest_line_set_fingerprints(json_t *line, const cli_fingerprint *output,
                                        const cli_fingerprint *input)
{
    if (*output->hash) {
        cli_json_set(line, "output_bytes", json_integer(output->bytes));
        cli_json_set(line, "output_hash", json_string(output->hash));
    }
    if (*input->hash)
        cli_json_set(line, "input_hash", json_string(input->hash));
}

void cli_manifest_line_mark_skipped(json_t *line, const char *input, const char *output)
{
    json_object_del(line, "input_hex");
    json_object_del(line, "output_hex");
    cli_json_set_path(line, "input", input);
    cli_json_set_path(line, "output", output);
    cli_json_set(line, "status", json_string("skipped"));
}

int64_t cli_manifest_line_set_index(json_t *line, int64_t index)
{
    size_t batch_rank = json_is_array(json_object_get(line, "grid")) ? 3 : 4;
    cli_json_set(line, "index", json_integer(index));
    const json_t *shape = json_object_get(line, "shape");
    json_int_t items = json_integer_value(json_array_get(shape, 0));
    return json_array_size(shape) >= batch_rank ? hp_clamp(items, 0, HP_TOO_LARGE) : 1;
}

void cli_manifest_line_mark_failed(json_t *line, const char *cause)
{
    set_status(line, "failed");
    cli_json_set(line, "error", cli_json_text(cause));
}

bool cli_manifest_line_is_failure(const json_t *line)
{
    return cli_json_has_text(line, "status", "failed");
}

bool cli_manifest_line_has_required_keys(const json_t *line)
{
    return json_is_number(json_object_get(line, "version")) &&
           json_is_string(json_object_get(line, "name")) && json_object_get(line, "input") &&
           (cli_json_has_text(line, "status", "ok") ||
            cli_json_has_text(line, "status", "skipped") || cli_manifest_line_is_failure(line));
}
