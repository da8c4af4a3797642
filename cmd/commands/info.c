/* halfpix info, which is a batch with a sink of its own. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "cmd/batch/run.h"
#include "cmd/batch/sink.h"
#include "cmd/inputs/gather.h"
#include "cmd/inputs/kind.h"
#include "cmd/term/messages.h"
#include "cmd/term/streams.h"
#include "codecs/colour/cms.h"
#include "measure/moments.h"
#include "pipeline/pages.h"

enum { JSON, HEADER };
static const hp_option options[] = {
    [JSON] = {"json", NULL, "a line of JSON for each file"},
    [HEADER] = {"header", NULL, "decode nothing, and print no figures or digest"},
    {0},
};

static bool has(const cli_batch *batch, int option)
{
    return batch->command->clauses[0].args[option].text;
}

/* NULL if the file states none. */
static json_t *colour_space_of(const hp_description *description)
{
    const hp_colour *colour = &description->colour;
    if (description->cmyk || colour->linear)
        return json_string(description->cmyk ? "CMYK" : "linear light");
    if (colour->transfer)
        return json_sprintf("H.273 primaries %d, transfer %d%s", colour->primaries,
                            colour->transfer,
                            colour->transfer == HP_TRANSFER_PQ    ? " (PQ)"
                            : colour->transfer == HP_TRANSFER_HLG ? " (HLG)"
                                                                  : "");
    if (colour->profile.data || colour->says_srgb)
        return json_string(colour->profile.data ? "ICC profile" : "sRGB");
    return colour->gamma > 0 ? json_sprintf("gamma %.3g", 1 / colour->gamma) : NULL;
}

/* Adds the facts that only some files have. Jansson sets no key to NULL. */
static void add_meaning(json_t *facts, const hp_job *job, bool for_people)
{
    const hp_description *description = &job->reader.description;
    json_object_set_new(facts, "colour", colour_space_of(description));
    hp_bytes names = job->chain.description.names;
    json_t *channels = names.size ? json_array() : NULL;
    for (int64_t at = 0; at < names.size; at += (int64_t)strlen((char *)names.data + at) + 1)
        json_array_append_new(channels, cli_json_text((char *)names.data + at));
    json_object_set_new(facts, "channels", channels);
    double hole = isnan(description->hole.value) ? NAN : description->hole.value;
    if (description->hole.kind == HP_HOLE_VALUE)
        json_object_set_new(facts, "nodata",
                            isfinite(hole) && !for_people ? json_real(hole)
                                                          : json_sprintf("%.17g", hole));
    if (job->reader.pictures > 1)
        json_object_set_new(facts, "pictures", json_integer(job->reader.pictures));
}

/* The figures are the first picture's, but the digest covers them all, as a manifest's does. */
static bool add_figures(json_t *facts, cli_unit *unit)
{
    hp_job *job = unit->job, all;
    hp_source again = cli_input_source(unit->input);
    bool several = job->reader.pictures > 1;
    hp_moments seen = {0};
    if ((several && !hp_frames_source_again(&job->reader.input, &again, &job->error)) ||
        !hp_moments_measure(job, &seen, false))
        return false;
    /* A level counts as the fp32 that a step would load. */
    float range = hp_chain_range(&job->chain, job->chain.tensor.type);
    double min = range == 1 ? seen.min : (float)seen.min / range;
    double max = range == 1 ? seen.max : (float)seen.max / range;
    json_object_set_new(facts, "min", cli_json_real(seen.count ? min : NAN));
    json_object_set_new(facts, "max", cli_json_real(seen.count ? max : NAN));
    json_object_set_new(facts, "mean", cli_json_real(seen.sum / (double)seen.count / range));
    json_object_set_new(facts, "nan", json_integer(seen.nan));
    json_object_set_new(facts, "inf", json_integer(seen.inf));
    if (!several)
        return true;
    hp_recipe recipe = *unit->batch->recipe;
    bool ok = (hp_job_open(&all, &recipe, again) && hp_pages_digest_stored(&all, &recipe)) ||
              cli_unit_fail(unit, &all.error);
    job->digest = all.digest;
    hp_job_close(&all);
    return ok;
}

/* Keeps the facts as an object, in which some are in words unless there is --json. */
static bool work(cli_unit *unit)
{
    static const char *const turns[] = {
        "upright",    "mirrored",    "upside down", "flipped top to bottom",
        "transposed", "turned left", "transversed", "turned right",
    };
    hp_job *job = unit->job;
    if (!cli_unit_open(unit) || !hp_job_plan_as_stored(job, unit->recipe))
        return false;
    const hp_description *description = &job->reader.description;
    const hp_colour *colour = &description->colour;
    hp_profile_name profile;
    if (colour->profile.data &&
        !hp_cms_profile_name(colour->profile, &profile, &job->arena, &job->error))
        return false;
    bool for_people = !has(unit->batch, JSON), decodes = !has(unit->batch, HEADER);
    json_t *facts = unit->kept = json_object();
    if (!for_people)
        cli_json_set_path(facts, "file", unit->input->path);
    if (!for_people && unit->container)
        cli_json_set_path(facts, "member", unit->input->part->member);
    json_object_set_new(facts, "format", json_string(job->reader.format->name));
    hp_shape shape = job->chain.tensor.shape;
    json_object_set_new(facts, "shape",
                        !for_people ? cli_json_dims(&job->dims)
                        : job->reader.format->image
                            ? json_sprintf("%s, %" PRId64 "x%" PRId64 " pixels",
                                           hp_dims_text(&job->dims).text, shape.w, shape.h)
                            : json_string(hp_dims_text(&job->dims).text));
    json_object_set_new(facts, "dtype", json_string(hp_type_name(description->stored_type)));
    if (!(decodes ? add_figures(facts, unit) : hp_job_check_strict(job)))
        return false;
    int turn = description->orientation;
    json_object_set_new(facts, "orientation",
                        for_people ? json_sprintf("%d (stored %s)", turn, turns[turn - 1])
                                   : json_integer(turn));
    json_object_set_new(facts, "profile",
                        cli_json_text(colour->profile.data ? profile.text : NULL));
    if (decodes)
        json_object_set_new(facts, "digest", json_string(job->digest.text));
    add_meaning(facts, job, for_people);
    return true;
}

/* An array gets a line for each of its values. */
static void print_fact(const char *key, const json_t *value)
{
    for (size_t i = 0; i < json_array_size(value); i++)
        print_fact(i ? "" : key, json_array_get(value, i));
    if (json_is_array(value))
        return;
    cli_printf("  %-13s", key);
    if (json_is_real(value))
        cli_printf("%.7g\n", json_real_value(value));
    else if (json_is_integer(value))
        cli_printf("%lld\n", json_integer_value(value));
    else
        cli_print_line(json_is_null(value) ? "none" : json_string_value(value));
}

static void end_in_order(cli_unit *unit)
{
    json_t *facts = unit->kept, *value;
    const char *key;
    if (facts && unit->outcome == CLI_DONE && has(unit->batch, JSON)) {
        cli_json_print(json_incref(facts));
    } else if (facts && unit->outcome == CLI_DONE) {
        cli_print_line(cli_input_name(cli_input_label(unit->input)));
        json_object_foreach(facts, key, value) print_fact(key, value);
    }
    json_decref(facts);
    if (!has(unit->batch, HEADER) || unit->outcome != CLI_DONE)
        fflush(cli_stdout);
    if (cli_streams_failed()) /* as when its reader has had enough; exiting says why */
        exit(CLI_FAILED);
}

static int run(hp_command *command)
{
    static const cli_sink sink = {NULL, NULL, work, end_in_order, .prints = true};
    if (command->input_count == 0 && !command->shared[CLI_FILES_FROM].text)
        cli_usage_error("info needs a file or a directory, or - for standard input");
    cli_check_piped_once(command, 0);
    cli_check_listing(command);
    hp_recipe recipe = cli_recipe_of(command);
    recipe.format = &hp_npy_codec;
    recipe.digest = recipe.read.every_picture = true;
    cli_inputs inputs = CLI_NO_INPUTS;
    cli_batch batch = {command, &recipe, .inputs = &inputs, .shard = {0, 1}, .sink = &sink};
    bool ready = cli_inputs_gather(&inputs, command, false);
    cli_inputs_look_into_pipe(&inputs);
    int status = ready ? cli_batch_run(&batch) : CLI_FAILED;
    cli_inputs_free(&inputs);
    return status;
}

const hp_verb cli_info = {
    .name = "info",
    .summary = "describe files: shape, type, range and digest",
    .usage = "[--json] [--header] [-r] [--files-from FILE] INPUT...",
    .example = "halfpix info --json photo.jpg",
    .options = options,
    .groups = HP_FOR_INSPECTING | CLI_FOR_LISTING,
    .run = run,
};
