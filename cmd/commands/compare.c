/* halfpix compare */
#include <inttypes.h>
#include <math.h>

#include "cmd/args/options.h"
#include "cmd/files/file.h"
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

static double mean_of(const hp_differences *all)
{
    return all->sum / (double)hp_max(all->samples, 1);
}

static void print_json(const hp_comparison *comparison)
{
    const hp_differences *all = &comparison->differences;
    bool measured = comparison->result == HP_MEASURED;
    json_t *line = json_object();
    json_object_set_new(line, "equal", json_boolean(hp_comparison_is_equal(comparison)));
    json_object_set_new(line, "max_abs", cli_json_real(measured ? all->largest : NAN));
    json_object_set_new(line, "max_at",
                        measured && all->largest > 0 ? cli_json_dims(&all->largest_at)
                                                     : json_null());
    json_object_set_new(line, "mean_abs", cli_json_real(measured ? mean_of(all) : NAN));
    json_object_set_new(line, "psnr", cli_json_real(measured ? comparison->psnr : NAN));
    json_object_set_new(line, "differing", measured ? json_integer(all->differing) : json_null());
    cli_json_print(line);
}

static void print_text(const hp_comparison *comparison)
{
    const hp_differences *all = &comparison->differences;
    cli_printf("equal      %s\n", hp_comparison_is_equal(comparison) ? "yes" : "no");
    if (comparison->result != HP_MEASURED)
        return;
    cli_printf("max_abs    %.7g\n", all->largest);
    if (all->largest > 0)
        cli_printf("max_at     %s\n", hp_dims_text(&all->largest_at).text);
    cli_printf("mean_abs   %.7g\npsnr       %.2f dB\n", mean_of(all), comparison->psnr);
    cli_printf("differing  %" PRId64 " of %" PRId64 "\n", all->differing, all->samples);
}

static void say_why_not_measured(const hp_comparison *comparison, const char *const paths[2])
{
    const char *ours = cli_input_name(paths[0]), *theirs = cli_input_name(paths[1]);
    const hp_reader *a = &comparison->jobs[0].reader, *b = &comparison->jobs[1].reader;
    char which[64] = "its shape";
    if (comparison->picture)
        snprintf(which, sizeof which, "the shape of its picture %" PRId64, comparison->picture + 1);
    if (comparison->result == HP_OTHER_SHAPES)
        cli_say("%s: %s is %s, but that of %s is %s", ours, which,
                hp_dims_text(&comparison->dims[0]).text, theirs,
                hp_dims_text(&comparison->dims[1]).text);
    else
        cli_say("%s: its number of pictures is %s%" PRId64 ", but that of %s is %s%" PRId64, ours,
                a->unread_pictures ? "over " : "", hp_max(a->pictures, 1), theirs,
                b->unread_pictures ? "over " : "", hp_max(b->pictures, 1));
}

static int report(const hp_comparison *comparison, const hp_command *command)
{
    for (int i = 0; i < 2; i++)
        cli_say_warnings(command->inputs[i], &comparison->jobs[i].warnings);
    if (comparison->result != HP_MEASURED)
        say_why_not_measured(comparison, command->inputs);
    (command->clauses[0].args[JSON].text ? print_json : print_text)(comparison);
    /* If main() found a failed write, it would exit with 1, which here means a difference. */
    if (!cli_flush_output())
        return TROUBLE;
    return hp_comparison_is_equal(comparison) ? SAME : DIFFERENT;
}

static void check_map_path(const hp_arg *arg, const char *const inputs[2])
{
    if (hp_codec_of_extension(arg->text) != &hp_png_codec)
        hp_arg_refuse(arg, "the heat map is a PNG; end its name in .png");
    if (cli_same_file(arg->text, inputs[0]) || cli_same_file(arg->text, inputs[1]))
        hp_arg_refuse(arg, "the heat map would replace an input; name another file");
}

static bool write_map(hp_heat_map *map, const char *path, const hp_engine *engine, hp_error *error)
{
    cli_file file;
    bool ok = cli_file_open(&file, path, error) &&
              hp_heat_map_write(map, &file.output, engine, &file.arena, error) &&
              cli_file_commit(&file, error);
    cli_file_close(&file);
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
    hp_comparison comparison = {.differences.wants_map = args[DIFF].text};
    hp_differences *differences = &comparison.differences;
    if (args[ATOL].text)
        hp_arg_exact_reals(&args[ATOL], HP_FINITE, &differences->tolerance, 1);
    if (differences->tolerance < 0)
        hp_arg_refuse(&args[ATOL], "a tolerance cannot be negative");
    if (differences->wants_map)
        check_map_path(&args[DIFF], command->inputs);

    hp_recipe recipe = cli_recipe_of(command);
    int status = TROUBLE;
    hp_error error;
    if (!hp_comparison_run(&comparison, &recipe, sources))
        cli_say_error(command->inputs[comparison.culprit],
                      &comparison.jobs[comparison.culprit].error);
    else if (differences->wants_map && comparison.result == HP_MEASURED &&
             !write_map(&differences->map, args[DIFF].text, &recipe.engine, &error))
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
