#include "steps/preset.h"

#include <string.h>

#include "options/parse.h"
#include "options/suggest.h"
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

enum { LIST };
static const hp_option option_table[] = {
    [LIST] = {"list", NULL, "print each preset's chain, to paste and change"},
    {0},
};

static const char *chain_of(const char *name, hp_parser *parser)
{
    for (const hp_preset *preset = hp_presets; name && preset->name; preset++)
        if (strcmp(preset->name, name) == 0)
            return preset->chain;
    hp_guess guess = {.word = name ? name : "", .length = name ? strlen(name) : 0};
    for (const hp_preset *preset = hp_presets; preset->name; preset++)
        hp_guess_try(&guess, preset->name);
    if (!name)
        hp_refuse(parser, "preset needs a name; choose %s", guess.all.text);
    hp_guess_refuse(&guess, "preset", parser);
    return "";
}

bool hp_presets_are_listed(const hp_command *command)
{
    for (int i = 0; i < command->clause_count; i++)
        if (command->clauses[i].verb == &hp_preset_step && command->clauses[i].args[LIST].text)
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
    for (int i = 0; i < command->clause_count && !parser->failed; i++) {
        if (command->clauses[i].verb != &hp_preset_step)
            continue;
        hp_words words = hp_words_split(parser, chain_of(command->clauses[i].subject, parser));
        hp_command preset;
        if (hp_command_parse(&preset, words, command->grammar, parser))
            splice(command, i, &preset);
    }
    return !parser->failed;
}

const hp_verb hp_preset_step = {
    .name = "preset",
    .summary = "prepare input for a model: imagenet, imagenet-v2, clip or yolo",
    .usage = "NAME INPUT... -o OUTPUT",
    .example = "halfpix preset imagenet then convert-fp16 photo.jpg -o photo.npy",
    .options = option_table,
    .has_subject = true,
    .makes_tensor = true,
    .advice = "to change a step, start from the chain that 'halfpix preset --list' prints",
};
