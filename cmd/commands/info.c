/* halfpix info */
#include <inttypes.h>
#include <math.h>

#include "cmd/args/options.h"
#include "cmd/term/json.h"
#include "cmd/term/messages.h"
#include "codecs/colour/colour.h"
#include "measure/statistics.h"

enum { JSON };
static const hp_option options[] = {
    [JSON] = {"json", NULL, "a line of JSON for each file"},
    {0},
};

static void print_json(const char *path, const hp_job *job, const hp_statistics *statistics,
                       const char *profile)
{
    json_t *line = json_object();
    cli_json_set_path(line, "file", path);
    cli_json_set(line, "format", json_string(job->reader.format->name));
    cli_json_set(line, "shape", cli_json_dims(&job->dims));
    cli_json_set(line, "dtype", json_string(hp_type_name(job->reader.description.stored_type)));
    cli_json_set(line, "min", cli_json_real(statistics->min));
    cli_json_set(line, "max", cli_json_real(statistics->max));
    cli_json_set(line, "mean", cli_json_real(statistics->mean));
    cli_json_set(line, "nan", json_integer(statistics->nan));
    cli_json_set(line, "inf", json_integer(statistics->inf));
    cli_json_set(line, "orientation", json_integer(job->reader.description.orientation));
    cli_json_set(line, "profile", cli_json_text(profile));
    cli_json_set(line, "digest", json_string(job->digest.text));
    cli_json_print(line);
}

static void print_number(const char *label, double number)
{
    if (isnan(number))
        printf("  %-13snone\n", label);
    else
        printf("  %-13s%.7g\n", label, number);
}

static void print_text(const char *path, const hp_job *job, const hp_statistics *statistics,
                       const char *profile)
{
    static const char *const turns[] = {
        "upright",    "mirrored",    "upside down", "flipped top to bottom",
        "transposed", "turned left", "transversed", "turned right",
    };
    const hp_reader *reader = &job->reader;
    cli_print_line(cli_input_name(path));
    printf("  format       %s\n  shape        %s", reader->format->name,
           hp_dims_text(&job->dims).text);
    if (reader->format->image)
        printf(", %" PRId64 "x%" PRId64 " pixels", job->chain.tensor.shape.w,
               job->chain.tensor.shape.h);
    printf("\n  dtype        %s\n", hp_type_name(reader->description.stored_type));
    print_number("min", statistics->min);
    print_number("max", statistics->max);
    print_number("mean", statistics->mean);
    printf("  nan          %" PRId64 "\n  inf          %" PRId64 "\n", statistics->nan,
           statistics->inf);
    printf("  orientation  %d (stored %s)\n", reader->description.orientation,
           turns[reader->description.orientation - 1]);
    printf("  profile      %s\n  digest       %s\n", profile ? profile : "none", job->digest.text);
}

static bool describe(const char *path, hp_recipe recipe, const hp_command *command)
{
    hp_job job;
    hp_statistics statistics;
    hp_profile_name name;
    const hp_colour *colour = &job.reader.description.colour;
    bool ok =
        hp_job_open(&job, &recipe, hp_source_named(path)) && hp_job_plan_as_stored(&job, &recipe) &&
        hp_statistics_measure(&job, &statistics) &&
        (!colour->profile.data || hp_colour_profile_name(colour, &name, &job.arena, &job.error));
    if (ok)
        (command->clauses[0].args[JSON].text ? print_json : print_text)(
            path, &job, &statistics, colour->profile.data ? name.text : NULL);
    fflush(stdout);
    if (!ok)
        cli_say_error(path, &job.error);
    else if (!command->shared[CLI_QUIET].text)
        cli_say_warnings(path, &job.warnings);
    hp_job_close(&job);
    return ok;
}

static int run(hp_command *command)
{
    if (command->input_count == 0)
        cli_usage_error("info needs a file, or - for standard input");
    cli_check_piped_once(command, 0);
    hp_recipe recipe = cli_recipe_of(command);
    recipe.format = &hp_npy_codec;
    recipe.digest = true;
    int status = CLI_OK;
    for (int i = 0; i < command->input_count && !ferror(stdout); i++)
        status = describe(command->inputs[i], recipe, command) ? status : CLI_FAILED;
    return status;
}

const hp_verb cli_info = {
    .name = "info",
    .summary = "describe files: shape, type, range and digest",
    .usage = "[--json] FILE...",
    .example = "halfpix info --json photo.jpg",
    .options = options,
    .groups = HP_FOR_INSPECTING,
    .run = run,
};
