/* halfpix compare */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "cmd/args/options.h"
#include "cmd/files/file.h"
#include "cmd/files/same_file.h"
#include "cmd/term/json.h"
#include "cmd/term/messages.h"
#include "cmd/term/streams.h"
#include "measure/comparison.h"
#include "options/values.h"

enum { SAME, DIFFERENT, TROUBLE }; /* exit statuses, as cmp's */

enum { ATOL, JSON, DIFF };
static const hp_option options[] = {
    [ATOL] = {"atol", "X", "the difference to tolerate, such as 1/255 (default 0)"},
    [JSON] = {"json", NULL, "print a line of JSON"},
    [DIFF] = {"diff", "OUT.png", "write a heat map: black where equal, red to yellow"},
    {0},
};

static void print_json(const hp_comparison *result)
{
    bool measured = result->same_shape;
    json_t *line = json_object();
    cli_json_set(line, "equal", json_boolean(measured && !result->differing));
    cli_json_set(line, "max_abs", cli_json_real(measured ? result->max_abs : NAN));
    cli_json_set(line, "max_at",
                 result->max_abs > 0 ? cli_json_dims(&result->max_at) : json_null());
    cli_json_set(line, "mean_abs", cli_json_real(measured ? result->mean_abs : NAN));
    cli_json_set(line, "psnr", cli_json_real(measured ? result->psnr : NAN));
    cli_json_set(line, "differing", measured ? json_integer(result->differing) : json_null());
    cli_json_print(line);
}

static void print_text(const hp_comparison *result)
{
    printf("equal      %s\n", result->same_shape && !result->differing ? "yes" : "no");
    if (!result->same_shape)
        return;
    printf("max_abs    %.7g\n", result->max_abs);
    if (result->max_abs > 0)
        printf("max_at     %s\n", hp_dims_text(&result->max_at).text);
    printf("mean_abs   %.7g\npsnr       %.2f dB\n", result->mean_abs, result->psnr);
    printf("differing  %" PRId64 " of %" PRId64 "\n", result->differing,
           hp_dims_count(&result->jobs[0].dims));
}

static int report(const hp_comparison *result, const hp_command *command)
{
    const char *const *paths = command->inputs;
    for (int i = 0; i < 2 && !command->shared[CLI_QUIET].text; i++)
        cli_say_warnings(paths[i], &result->jobs[i].warnings);
    if (!result->same_shape)
        cli_say("%s: its shape is %s, but that of %s is %s", cli_input_name(paths[0]),
                hp_dims_text(&result->jobs[0].dims).text, cli_input_name(paths[1]),
                hp_dims_text(&result->jobs[1].dims).text);
    (command->clauses[0].args[JSON].text ? print_json : print_text)(result);
    /* The check at exit would end with the status that here means a difference. */
    if (!cli_streams_flush())
        return TROUBLE;
    return result->same_shape && !result->differing ? SAME : DIFFERENT;
}

static void check_map_path(const hp_arg *arg, const hp_source sources[2])
{
    if (hp_codec_of_extension(arg->text) != &hp_png_codec)
        hp_arg_refuse(arg, "the heat map is a PNG; end its name in .png");
    for (int i = 0; i < 2; i++)
        if (cli_target_replaces(cli_target_named(arg->text), sources[i]))
            hp_arg_refuse(arg, "the heat map would replace an input; name another file");
}

static bool write_map(hp_heat_map *map, const char *path, const hp_engine *engine, hp_error *error)
{
    hp_arena arena = {0};
    cli_file file;
    bool ok = cli_file_open(&file, cli_target_named(path), &arena, error) &&
              hp_heat_map_write(map, &file.output, engine, &arena, error) &&
              cli_file_commit(&file, error);
    cli_file_close(&file);
    hp_arena_free(&arena);
    return ok;
}

static int run(hp_command *command)
{
    const hp_arg *args = command->clauses[0].args;
    if (command->input_count != 2)
        cli_usage_error("compare takes two files, not %d", command->input_count);
    cli_check_piped_once(command, 0);
    const hp_source sources[] = {hp_source_named(command->inputs[0]),
                                 hp_source_named(command->inputs[1])};
    hp_comparison comparison = {.wants_map = args[DIFF].text};
    if (args[ATOL].text)
        hp_arg_exact_reals(&args[ATOL], HP_FINITE, &comparison.tolerance, 1);
    if (comparison.tolerance < 0)
        hp_arg_refuse(&args[ATOL], "a tolerance cannot be negative");
    if (comparison.wants_map)
        check_map_path(&args[DIFF], sources);

    hp_recipe recipe = cli_recipe_of(command);
    int status = TROUBLE;
    hp_error error;
    if (!hp_comparison_run(&comparison, &recipe, sources))
        cli_say_error(command->inputs[comparison.culprit], comparison.error);
    else if (comparison.wants_map && comparison.same_shape &&
             !write_map(&comparison.map, args[DIFF].text, &recipe.engine, &error))
        cli_say_error(command->inputs[comparison.culprit], &error);
    else
        status = report(&comparison, command);
    hp_comparison_close(&comparison);
    return status;
}

const hp_verb cli_compare = {
    .name = "compare",
    .summary = "measure how two files differ; exits 0, 1 or 2 as cmp does",
    .usage = "A B [--atol X] [--json] [--diff OUT.png]",
    .example = "halfpix compare features.npy half.npy --atol 0.01 --diff map.png",
    .options = options,
    .groups = HP_FOR_INSPECTING,
    .run = run,
};
