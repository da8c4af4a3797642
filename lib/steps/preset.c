#include "steps/preset.h"

#include <string.h>
#include <unistd.h>

#include "models/model.h"
#include "options/parse.h"
#include "options/suggest.h"
#include "options/values.h"
#include "steps/shared_options.h"

#define CENTRE_CROP " --exact pillow then crop --size 224x224 then normalize"
#define IMAGENET " --mean 0.485,0.456,0.406 --std 0.229,0.224,0.225 --channels rgb --no-orient"

const hp_preset hp_presets[] = {
    {"imagenet", "resize --short 256 --mode bilinear" CENTRE_CROP IMAGENET},
    {"imagenet-v2", "resize --short 232 --mode bilinear" CENTRE_CROP IMAGENET},
    {"clip", "resize --short 224 --mode bicubic" CENTRE_CROP
             " --mean 0.48145466,0.4578275,0.40821073 --std 0.26862954,0.26130258,0.27577711"
             " --channels rgb --no-orient"},
    {"yolo", "resize --fit 640x640 --mode bilinear --exact opencv"
             " then pad --to 640x640 --value 114/255 --channels rgb"},
    {0},
};

/* In the order of hp_model_backend. */
static const char *const backends[] = {"pillow", "torchvision", NULL};

static const hp_option option_table[] = {
    [HP_PRESET_FROM] = {"from", "PATH", "the folder or config of a transformers or timm model"},
    [HP_PRESET_EXACT] = {"exact", "LIBRARY", "its back end (default torchvision)", backends},
    [HP_PRESET_PRINT] = {"print", NULL, "print the chain of steps, and run nothing"},
    [HP_PRESET_LIST] = {"list", NULL, "print each named preset's chain, to paste and change"},
    {0},
};

static const char *find_chain(const char *name)
{
    for (const hp_preset *preset = hp_presets; name && preset->name; preset++)
        if (strcmp(preset->name, name) == 0)
            return preset->chain;
    return NULL;
}

static const char *named_chain(const hp_clause *clause, hp_parser *parser)
{
    const char *name = clause->subject, *chain = find_chain(name);
    hp_arg_unused(&clause->args[HP_PRESET_EXACT], "without --from");
    if (chain)
        return chain;
    hp_guess guess = {.word = name ? name : "", .length = name ? strlen(name) : 0};
    for (const hp_preset *preset = hp_presets; preset->name; preset++)
        hp_guess_try(&guess, preset->name);
    if (!name)
        hp_refuse(parser, "preset needs a name or --from; choose %s", guess.all.text);
    hp_guess_refuse(&guess, "preset", parser);
    return NULL;
}

/* With --from there is no name, so the word that was taken for one is an input. */
static void restore_input(hp_command *command, const hp_clause *clause)
{
    if (find_chain(clause->subject) && access(clause->subject, F_OK) != 0)
        hp_refuse(command->parser, "preset takes a name or --from, not both");
    const char **place = &command->inputs[clause->inputs_before];
    memmove(place + 1, place, (command->input_count++ - clause->inputs_before) * sizeof *place);
    *place = clause->subject;
}

static const char *model_chain(const hp_command *command, const hp_clause *clause)
{
    if (command->shared[HP_OPTION_UNSCALED].text)
        hp_refuse(command->parser,
                  "--unscaled does not go with preset --from, whose config says how to scale");
    return hp_model_chain(hp_arg_file(&clause->args[HP_PRESET_FROM]),
                          hp_arg_choice(&clause->args[HP_PRESET_EXACT], HP_BACKEND_USUAL),
                          command->parser);
}

static bool has(const hp_clause *clause, int option)
{
    return clause->verb == &hp_preset_step && clause->args[option].text;
}

bool hp_presets_given(const hp_command *command, int option)
{
    for (int i = 0; i < command->clause_count; i++)
        if (has(&command->clauses[i], option))
            return true;
    return false;
}

/* Puts the preset's clauses in the place of the command's clause number `at`. */
static void splice(hp_command *command, int at, const hp_command *preset)
{
    int count = command->clause_count - 1 + preset->clause_count;
    hp_clause *clauses = hp_parser_alloc(command->parser, count, sizeof *clauses);
    if (!clauses)
        return;
    for (int i = 0; i < count; i++)
        clauses[i] = i < at ? command->clauses[i]
                     : i < at + preset->clause_count
                         ? preset->clauses[i - at]
                         : command->clauses[i - preset->clause_count + 1];
    command->clauses = clauses;
    command->clause_count = count;
    bool user_orients = command->shared[HP_OPTION_ORIENT].text;
    for (int i = 0; i < HP_OPTION_COUNT; i++)
        if (!command->shared[i].text && !(i == HP_OPTION_NO_ORIENT && user_orients))
            command->shared[i] = preset->shared[i];
}

bool hp_presets_expand(hp_command *command)
{
    hp_parser *parser = command->parser;
    /* From the last, so that the places of the earlier ones still hold. */
    for (int i = command->clause_count - 1; i >= 0; i--)
        if (has(&command->clauses[i], HP_PRESET_FROM) && command->clauses[i].subject)
            restore_input(command, &command->clauses[i]);
    for (int i = 0; i < command->clause_count && !parser->failed; i++) {
        const hp_clause *clause = &command->clauses[i];
        if (clause->verb != &hp_preset_step)
            continue;
        const char *chain = has(clause, HP_PRESET_FROM) ? model_chain(command, clause)
                                                        : named_chain(clause, parser);
        hp_command preset;
        if (chain &&
            hp_command_parse(&preset, hp_words_split(parser, chain), command->grammar, parser))
            splice(command, i, &preset);
    }
    return !parser->failed;
}

const hp_verb hp_preset_step = {
    .name = "preset",
    .summary = "prepare input for a model, by name or from its config",
    .usage = "(imagenet|imagenet-v2|clip|yolo|--from PATH) INPUT...",
    .example = "halfpix preset --from model/ then convert-fp16 photo.jpg -o photo.npy",
    .options = option_table,
    .has_subject = true,
    .makes_tensor = true,
    .advice = "to change a step, start from the chain that 'halfpix preset --list' prints",
};
