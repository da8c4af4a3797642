/* halfpix info, which is a batch with a sink of its own. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "cmd/batch/run.h"
#include "cmd/batch/sink.h"
#include "cmd/inputs/gather.h"
#include "cmd/inputs/kind.h"
#include "cmd/memory.h"
#include "cmd/term/messages.h"
#include "cmd/term/streams.h"
#include "codecs/colour/cms.h"
#include "measure/statistics.h"
#include "pipeline/pages.h"

enum { JSON, HEADER };
static const hp_option options[] = {
    [JSON] = {"json", NULL, "a line of JSON for each file"},
    [HEADER] = {"header", NULL, "decode nothing, and print no figures or digest"},
    {0},
};

/* What is printed of a picture. */
typedef struct {
    const hp_codec *format;
    hp_dims dims;
    hp_shape shape;
    hp_type type;
    int orientation;
    int64_t pictures;
    const char *profile, *colour; /* or NULL */
    hp_hole hole;
    const char **names; /* of the channels, ending in NULL; or NULL */
    hp_statistics statistics;
    hp_digest_string digest;
} facts;

static bool has(const cli_batch *batch, int option)
{
    return batch->command->clauses[0].args[option].text;
}

static const char *colour_space_of(const hp_description *description, hp_arena *arena)
{
    const hp_colour *colour = &description->colour;
    if (description->cmyk)
        return "CMYK";
    if (colour->linear)
        return "linear light";
    if (colour->transfer)
        return cli_text(arena, "H.273 primaries %d, transfer %d%s", colour->primaries,
                        colour->transfer,
                        colour->transfer == HP_TRANSFER_PQ    ? " (PQ)"
                        : colour->transfer == HP_TRANSFER_HLG ? " (HLG)"
                                                              : "");
    if (colour->profile.data)
        return "ICC profile";
    if (colour->says_srgb)
        return "sRGB";
    return colour->gamma > 0 ? cli_text(arena, "gamma %.3g", 1 / colour->gamma) : NULL;
}

static const char **names_of(hp_bytes names, hp_arena *arena)
{
    if (!names.size)
        return NULL;
    const char **list = cli_new(arena, names.size + 1, const char *),
               *all = (const char *)names.data;
    for (int64_t at = 0, count = 0; at < names.size; at += (int64_t)strlen(all + at) + 1)
        list[count++] = cli_text(arena, "%s", all + at);
    return list;
}

/* The figures are the first picture's, but the digest covers them all, as a manifest's does. */
static bool measure(cli_unit *unit, facts *found)
{
    hp_job *job = unit->job, all;
    hp_source again = cli_input_source(unit->input);
    bool several = found->pictures > 1;
    if ((several && !hp_frames_source_again(&job->reader.input, &again, &job->error)) ||
        !hp_statistics_measure(job, &found->statistics))
        return false;
    found->digest = job->digest;
    if (!several)
        return true;
    hp_recipe recipe = *unit->batch->recipe;
    bool ok = hp_job_open(&all, &recipe, again) && hp_pages_digest_stored(&all, &recipe);
    if (ok)
        found->digest = all.digest;
    else
        cli_unit_fail(unit, &all.error);
    hp_job_close(&all);
    return ok;
}

static bool work(cli_unit *unit)
{
    hp_job *job = unit->job;
    if (!cli_unit_open(unit) || !hp_job_plan_as_stored(job, unit->recipe))
        return false;
    const hp_description *description = &job->reader.description;
    const hp_colour *colour = &description->colour;
    hp_profile_name profile;
    if (colour->profile.data &&
        !hp_cms_profile_name(colour->profile, &profile, &job->arena, &job->error))
        return false;
    facts *found = unit->kept = cli_new(&unit->arena, 1, facts);
    *found = (facts){job->reader.format,
                     job->dims,
                     job->chain.tensor.shape,
                     description->stored_type,
                     description->orientation,
                     hp_max(job->reader.pictures, 1),
                     colour->profile.data ? cli_text(&unit->arena, "%s", profile.text) : NULL,
                     colour_space_of(description, &unit->arena),
                     description->hole,
                     names_of(job->chain.description.names, &unit->arena)};
    return has(unit->batch, HEADER) ? hp_job_check_strict(job) : measure(unit, found);
}

static void print_json(const cli_unit *unit, const facts *found)
{
    const hp_statistics *statistics = &found->statistics;
    bool decoded = !has(unit->batch, HEADER);
    json_t *line = json_object(), *names = found->names ? json_array() : json_null();
    for (const char **name = found->names; name && *name; name++)
        json_array_append_new(names, cli_json_text(*name));
    cli_json_set_path(line, "file", unit->input->path);
    if (unit->container)
        cli_json_set_path(line, "member", unit->input->part->member);
    json_object_set_new(line, "format", json_string(found->format->name));
    json_object_set_new(line, "shape", cli_json_dims(&found->dims));
    json_object_set_new(line, "dtype", json_string(hp_type_name(found->type)));
    if (decoded) {
        json_object_set_new(line, "min", cli_json_real(statistics->min));
        json_object_set_new(line, "max", cli_json_real(statistics->max));
        json_object_set_new(line, "mean", cli_json_real(statistics->mean));
        json_object_set_new(line, "nan", json_integer(statistics->nan));
        json_object_set_new(line, "inf", json_integer(statistics->inf));
    }
    json_object_set_new(line, "orientation", json_integer(found->orientation));
    json_object_set_new(line, "profile", cli_json_text(found->profile));
    if (decoded)
        json_object_set_new(line, "digest", json_string(found->digest.text));
    if (found->colour)
        json_object_set_new(line, "colour", json_string(found->colour));
    if (found->names)
        json_object_set_new(line, "channels", names);
    double hole = found->hole.value;
    if (found->hole.kind == HP_HOLE_VALUE)
        json_object_set_new(line, "nodata",
                            isfinite(hole) ? json_real(hole)
                                           : json_sprintf("%g", isnan(hole) ? NAN : hole));
    if (found->pictures > 1)
        json_object_set_new(line, "pictures", json_integer(found->pictures));
    cli_json_print(line);
}

static void print_number(const char *label, double number)
{
    if (isnan(number))
        cli_printf("  %-13snone\n", label);
    else
        cli_printf("  %-13s%.7g\n", label, number);
}

static void print_text(const cli_unit *unit, const facts *found)
{
    static const char *const turns[] = {
        "upright",    "mirrored",    "upside down", "flipped top to bottom",
        "transposed", "turned left", "transversed", "turned right",
    };
    const hp_statistics *statistics = &found->statistics;
    bool decoded = !has(unit->batch, HEADER);
    cli_print_line(cli_input_name(cli_input_label(unit->input)));
    cli_printf("  format       %s\n  shape        %s", found->format->name,
               hp_dims_text(&found->dims).text);
    if (found->format->image)
        cli_printf(", %" PRId64 "x%" PRId64 " pixels", found->shape.w, found->shape.h);
    cli_printf("\n  dtype        %s\n", hp_type_name(found->type));
    if (decoded) {
        print_number("min", statistics->min);
        print_number("max", statistics->max);
        print_number("mean", statistics->mean);
        cli_printf("  nan          %" PRId64 "\n  inf          %" PRId64 "\n", statistics->nan,
                   statistics->inf);
    }
    cli_printf("  orientation  %d (stored %s)\n", found->orientation,
               turns[found->orientation - 1]);
    cli_printf("  profile      %s\n", found->profile ? found->profile : "none");
    if (decoded)
        cli_printf("  digest       %s\n", found->digest.text);
    if (found->colour)
        cli_printf("  colour       %s\n", found->colour);
    for (const char **name = found->names; name && *name; name++) {
        cli_printf("  %-13s", name == found->names ? "channels" : "");
        cli_print_line(*name);
    }
    if (found->hole.kind == HP_HOLE_VALUE)
        cli_printf("  nodata       %.17g\n", found->hole.value);
    if (found->pictures > 1)
        cli_printf("  pictures     %" PRId64 "\n", found->pictures);
}

static void end_in_order(cli_unit *unit)
{
    if (unit->kept && unit->outcome == CLI_DONE)
        (has(unit->batch, JSON) ? print_json : print_text)(unit, unit->kept);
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
