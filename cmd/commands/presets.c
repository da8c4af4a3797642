#include "cmd/commands/presets.h"

#include "cmd/args/options.h"
#include "cmd/term/messages.h"
#include "cmd/term/shell.h"
#include "cmd/term/streams.h"
#include "options/values.h"
#include "pipeline/dict.h"
#include "steps/preset.h"

int cli_list_presets(const hp_command *command)
{
    const hp_clause *clause = command->clauses;
    bool alone = command->clause_count == 1 && !clause->subject;
    for (int i = 0; alone && i < hp_options_count(clause->verb->options); i++)
        alone = i == HP_PRESET_LIST || !clause->args[i].text;
    for (int i = 0; i < CLI_SHARED_COUNT; i++)
        alone &= !command->shared[i].text;
    if (!alone)
        cli_usage_error("preset --list stands alone");
    for (const hp_preset *preset = hp_presets; preset->name; preset++)
        cli_printf("# %s\nhalfpix %s\n", preset->name, preset->chain);
    return CLI_OK;
}

/* In the order in which they were given, since a later option may overrule an earlier one. */
static void print_options(const hp_arg *args, int count)
{
    int last = 0;
    for (int i = 0; i < count; i++)
        last = (int)hp_max(last, args[i].position);
    for (int position = 1; position <= last; position++) {
        for (const hp_arg *arg = args; arg < args + count; arg++) {
            if (arg->position != position)
                continue;
            cli_printf(" --%s", arg->option->name);
            if (arg->option->value)
                cli_printf(" %s", cli_shell_word(arg->text));
        }
    }
}

/* Prints one command, with `piece` in the place of the model whose steps depend on the size. */
static void print_command(const hp_command *command, const hp_step *steps, const hp_pieces *pieces,
                          const hp_piece *piece)
{
    const char *joint = "halfpix";
    for (int i = 0; i < command->clause_count; i++) {
        const hp_clause *clause = &command->clauses[i];
        const hp_model_use *use = hp_model_of_step(&steps[i]);
        const char *texts[2] = {use ? NULL : clause->verb->name};
        if (use && use->model.by_size && pieces) {
            texts[0] = pieces->common.text;
            texts[1] = piece->steps.text;
        }
        for (int k = 0; k < HP_COUNT(texts); k++) {
            if (texts[k]) {
                cli_printf("%s %s", joint, texts[k]);
                joint = " then";
            }
        }
        if (!use)
            print_options(clause->args, hp_options_count(clause->verb->options));
    }
    print_options(command->shared, HP_OPTION_COUNT);
    cli_printf("\n");
}

/* The pieces for the input, as it is when it reaches step number `at`. NULL after a message. */
static const hp_pieces *find_pieces(const hp_command *command, const hp_recipe *recipe, int at)
{
    if (command->input_count != 1)
        cli_usage_error("this model's steps depend on the picture's size; give --print one input");
    hp_recipe earlier = *recipe;
    earlier.step_count = at;
    hp_job job;
    hp_parser parser = {command->parser->arena};
    const hp_pieces *pieces = NULL;
    if (hp_job_open(&job, &earlier, hp_source_named(command->inputs[0])) &&
        hp_job_plan_loading(&job) && hp_job_plan_steps(&job)) {
        hp_shape in = job.chain.tensor.shape;
        pieces = hp_model_pieces(&hp_model_of_step(&recipe->steps[at])->model,
                                 (hp_sides){(double)in.w, (double)in.h}, &parser);
    }
    hp_job_close(&job);
    if (!pieces)
        cli_say_error(command->inputs[0], parser.failed ? &parser.error : &job.error);
    return pieces;
}

int cli_print_chain(const hp_command *command)
{
    hp_recipe recipe = cli_recipe_of(command);
    hp_recipe_add_steps(&recipe, command);
    if (command->input_count > 1)
        cli_usage_error("preset --print takes one input at most; leave out '%.200s'",
                        command->inputs[1]);
    for (int i = HP_OPTION_COUNT; i < CLI_SHARED_COUNT; i++)
        if (command->shared[i].text)
            cli_usage_error("preset --print runs nothing; leave out --%s",
                            command->shared[i].option->name);
    const hp_pieces *pieces = NULL;
    for (int i = 0; i < recipe.step_count; i++) {
        const hp_model_use *use = hp_model_of_step(&recipe.steps[i]);
        if (!use || !use->model.by_size)
            continue;
        if (pieces)
            cli_usage_error("--print takes only one model whose steps depend on the size");
        if (!(pieces = find_pieces(command, &recipe, i)))
            return CLI_FAILED;
    }
    for (int i = 0; i == 0 || (pieces && i < pieces->count); i++)
        print_command(command, recipe.steps, pieces, pieces ? &pieces->piece[i] : NULL);
    return CLI_OK;
}

const hp_model *cli_model_of_all_tensors(hp_command *command, hp_recipe *recipe)
{
    static const int unfit[] = {CLI_SPLIT, CLI_STATS, CLI_BENCH, HP_OPTION_TENSOR};
    hp_arg *shared = command->shared;
    hp_error error;
    const hp_model *model = hp_dict_model(recipe, &error);
    if (!model)
        cli_usage_error("--all-tensors: %s", error.text);
    for (int i = 0; i < HP_COUNT(unfit); i++)
        hp_arg_unused(&shared[unfit[i]], "with --all-tensors");
    const char *path = shared[CLI_OUTPUT_PATH].text;
    const hp_codec *format = shared[CLI_FORMAT].text ? hp_codec_named(shared[CLI_FORMAT].text)
                             : path                  ? hp_codec_of_extension(path)
                                                     : NULL;
    if (format && format != &hp_safetensors_codec)
        cli_usage_error("%s cannot hold the several tensors of --all-tensors; write .safetensors",
                        format->title);
    shared[CLI_FORMAT].text = hp_safetensors_codec.name;
    recipe->layout = HP_LAYOUT_CHW;
    return model;
}
