#include "cmd/preset.h"

#include <stdio.h>
#include <string.h>

#include "cmd/args/common.h"
#include "cmd/args/parse.h"
#include "cmd/memory.h"
#include "cmd/suggest.h"
#include "cmd/term/messages.h"

#define CENTRE_CROP " --exact pillow then crop --size 224x224 then normalize"
#define IMAGENET " --mean 0.485,0.456,0.406 --std 0.229,0.224,0.225 --channels rgb --no-orient"

enum { MAX_WORDS = 32, MAX_STEPS = 3 };

static const struct {
    const char *name, *chain;
} presets[] = {
    {"imagenet", "resize --short 256 --mode bilinear" CENTRE_CROP IMAGENET},
    {"imagenet-v2", "resize --short 232 --mode bilinear" CENTRE_CROP IMAGENET},
    {"clip", "resize --short 224 --mode bicubic" CENTRE_CROP
             " --mean 0.48145466,0.4578275,0.40821073 --std 0.26862954,0.26130258,0.27577711"
             " --channels rgb --no-orient"},
    {"yolo", "resize --fit 640x640 --mode bilinear --exact opencv"
             " then pad --to 640x640 --value 114/255 --channels rgb"},
};

enum { LIST };
static const cli_option options[] = {
    [LIST] = {"list", NULL, "print each preset's chain, to paste and change"},
    {0},
};

static const char *chain_of(const char *name)
{
    cli_guess guess = {.word = name ? name : "", .length = name ? strlen(name) : 0};
    for (int i = 0; i < HP_COUNT(presets); i++)
        if (cli_guess_try(&guess, presets[i].name))
            return presets[i].chain;
    if (!name)
        cli_usage_error("preset needs a name; choose %s", guess.all.text);
    cli_guess_fail(&guess, "preset");
}

static void parse_chain(const char *chain, cli_command *parsed)
{
    int64_t bytes = (int64_t)strlen(chain) + 1;
    char *rest = memcpy(cli_alloc(bytes, 1), chain, bytes), *words[MAX_WORDS + 1] = {0};
    int count = 0;
    while (rest && count < MAX_WORDS)
        words[count++] = strsep(&rest, " ");
    cli_parse(count, words, parsed);
}

static void print_list(const cli_command *command)
{
    bool alone = command->clause_count == 1 && !command->clauses[0].subject;
    for (int i = 0; i < CLI_COMMON_COUNT; i++)
        alone &= !command->common[i].text;
    if (!alone)
        cli_usage_error("preset --list stands alone");
    for (int i = 0; i < HP_COUNT(presets); i++)
        printf("# %s\nhalfpix %s\n", presets[i].name, presets[i].chain);
}

bool cli_expand_presets(cli_command *command)
{
    cli_clause *clauses = cli_alloc((int64_t)command->clause_count * MAX_STEPS, sizeof *clauses);
    int count = 0;
    for (cli_clause *clause = command->clauses; clause < command->clauses + command->clause_count;
         clause++) {
        if (clause->verb != &cli_preset) {
            clauses[count++] = *clause;
            continue;
        }
        if (clause->args[LIST].text) {
            print_list(command);
            return false;
        }
        cli_command preset;
        parse_chain(chain_of(clause->subject), &preset);
        for (int i = 0; i < preset.clause_count; i++)
            clauses[count++] = preset.clauses[i];
        bool user_orients = command->common[CLI_ORIENT].text;
        for (int i = 0; i < CLI_COMMON_COUNT; i++)
            if (!command->common[i].text && !(i == CLI_NO_ORIENT && user_orients))
                command->common[i] = preset.common[i];
    }
    command->clauses = clauses;
    command->clause_count = count;
    return true;
}

const cli_verb cli_preset = {
    .name = "preset",
    .summary = "prepare input for a model: imagenet, imagenet-v2, clip or yolo",
    .usage = "NAME INPUT... -o OUTPUT",
    .example = "halfpix preset imagenet then convert-fp16 photo.jpg -o photo.npy",
    .options = options,
    .groups = CLI_ALL_GROUPS,
    .has_subject = true,
    .makes_tensor = true,
};
