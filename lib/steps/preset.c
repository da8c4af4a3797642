#include "steps/preset.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "options/parse.h"
#include "options/suggest.h"
#include "options/values.h"
#include "steps/model_step.h"
#include "steps/shared_options.h"

#define CENTRE_CROP " --exact pillow then crop --size 224x224 then normalize"
#define IMAGENET                                                                                   \
    " --mean 0.485,0.456,0.406 --std 0.229,0.224,0.225 --channels rgb" HP_LIKE_IMAGE_OPEN

const hp_preset hp_presets[] = {
    {"imagenet", "resize --short 256 --mode bilinear" CENTRE_CROP IMAGENET},
    {"imagenet-v2", "resize --short 232 --mode bilinear" CENTRE_CROP IMAGENET},
    {"clip", "resize --short 224 --mode bicubic" CENTRE_CROP
             " --mean 0.48145466,0.4578275,0.40821073 --std 0.26862954,0.26130258,0.27577711"
             " --channels rgb" HP_LIKE_IMAGE_OPEN},
    {"yolo", "resize --fit 640x640 --mode bilinear --exact opencv"
             " then pad --to 640x640 --value 114/255 --channels rgb --keep-values"},
    {0},
};

/* In the order of hp_model_backend. */
static const char *const backends[] = {"pillow", "torchvision", NULL};

static const hp_option option_table[] = {
    [HP_PRESET_FROM] = {"from", "PATH", "a transformers, timm or open_clip model's config"},
    [HP_PRESET_EXACT] = {"exact", "LIBRARY", "its back end (default torchvision)", backends},
    [HP_PRESET_SET] = {"set", "KEY=VALUE", "overrule a setting of the config; may be repeated"},
    [HP_PRESET_ALL_TENSORS] = {"all-tensors", NULL, "write masks and grids too, to safetensors"},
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

static bool is_folder(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

static const char *named_chain(const hp_clause *clause, hp_parser *parser)
{
    const char *name = clause->subject, *chain = find_chain(name);
    for (int option = HP_PRESET_EXACT; option <= HP_PRESET_ALL_TENSORS; option++)
        hp_arg_unused(&clause->args[option], "without --from");
    if (chain)
        return chain;
    hp_guess guess = {.word = name ? name : "", .length = name ? strlen(name) : 0};
    for (const hp_preset *preset = hp_presets; preset->name; preset++)
        hp_guess_try(&guess, preset->name);
    if (!name)
        hp_refuse(parser, "preset needs a name or --from; choose %s", guess.all.text);
    else if (strchr(name, '/') || is_folder(name))
        hp_refuse(parser,
                  "unknown preset '%.200s'; choose %s, or put --from before a model's folder", name,
                  guess.all.text);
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

/* NULL if the parser has failed. */
static hp_model_use *read_model(const hp_command *command, int at)
{
    const hp_arg *args = command->clauses[at].args;
    if (command->shared[HP_OPTION_UNSCALED].text)
        hp_refuse(command->parser,
                  "--unscaled does not go with preset --from, whose config says how to scale");
    hp_model_use *use = hp_parser_alloc(command->parser, 1, sizeof *use);
    if (!use || !hp_model_read(&use->model, hp_arg_file(&args[HP_PRESET_FROM]),
                               hp_arg_choice(&args[HP_PRESET_EXACT], HP_BACKEND_USUAL),
                               &args[HP_PRESET_SET], command->parser))
        return NULL;
    use->alone = at == 0;
    for (int i = at + 1; i < command->clause_count; i++)
        use->alone &= hp_is_listed(command->clauses[i].verb->name, "convert-*");
    return use;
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

/* Puts `count` clauses in the place of `removed` of the command's, from number `at`. */
static void splice(hp_command *command, int at, int removed, const hp_clause *added, int count)
{
    int total = command->clause_count - removed + count;
    hp_clause *clauses = hp_parser_alloc(command->parser, total, sizeof *clauses);
    if (!clauses)
        return;
    for (int i = 0; i < total; i++)
        clauses[i] = i < at           ? command->clauses[i]
                     : i < at + count ? added[i - at]
                                      : command->clauses[i - count + removed];
    command->clauses = clauses;
    command->clause_count = total;
}

static void add_shared_options(hp_command *command, const hp_command *preset)
{
    const hp_arg *own = command->shared;
    bool user_orients = own[HP_OPTION_ORIENT].text || own[HP_OPTION_NO_ORIENT].text;
    for (int i = 0; i < HP_OPTION_COUNT; i++) {
        bool overruled = i == HP_OPTION_NO_ORIENT || i == HP_OPTION_ORIENT_TIFF
                             ? user_orients
                             : i == HP_OPTION_KEEP_VALUES && own[HP_OPTION_TO_SRGB].text;
        if (!own[i].text && !overruled)
            command->shared[i] = preset->shared[i];
    }
}

static bool parse_chain(hp_command *preset, const hp_command *command, const char *chain)
{
    hp_parser *parser = command->parser;
    return chain &&
           hp_command_parse(preset, hp_words_split(parser, chain), command->grammar, parser);
}

static void expand(hp_command *command, int at)
{
    hp_parser *parser = command->parser;
    const hp_clause *clause = &command->clauses[at];
    bool of_model = has(clause, HP_PRESET_FROM);
    hp_model_use *use = of_model ? read_model(command, at) : NULL;
    const char *chain = use ? use->model.chain : of_model ? NULL : named_chain(clause, parser);
    hp_command preset;
    if (!parse_chain(&preset, command, chain))
        return;
    /* A model that takes bytes gets them by --depth 8, which acts only on the end result. Further
     * steps need those values at once. */
    if (preset.shared[HP_OPTION_DEPTH].text && at + 1 < command->clause_count) {
        chain = hp_parser_print(parser, "%s then combine --op multiply --with 255", chain);
        if (!parse_chain(&preset, command, chain))
            return;
        preset.shared[HP_OPTION_DEPTH] = command->shared[HP_OPTION_DEPTH];
    }
    splice(command, at, 1, preset.clauses, preset.clause_count);
    if (use) {
        /* If the model's step plans nothing it goes last, since --fast-decode looks at the first
         * step. */
        hp_clause own = hp_model_clause(use, command);
        splice(command, use->model.by_size ? at : at + preset.clause_count, 0, &own, 1);
    }
    add_shared_options(command, &preset);
}

/* Otherwise the refusal would name an option of the preset's, which the user never typed. */
static void refuse_labels(const hp_command *command)
{
    static const int for_labels[] = {HP_OPTION_INDEXED, HP_OPTION_KEEP_TYPE};
    for (int i = 0; i < HP_COUNT(for_labels); i++)
        if (command->shared[for_labels[i]].text)
            hp_refuse(command->parser,
                      "preset blends colours, and --%s is for labels; take the resize and the crop "
                      "that --print shows, without their --mode and --exact",
                      hp_shared_options[for_labels[i]].name);
}

bool hp_presets_expand(hp_command *command)
{
    /* From the last, so that the places of the earlier ones still hold. */
    for (int i = command->clause_count - 1; i >= 0; i--)
        if (has(&command->clauses[i], HP_PRESET_FROM) && command->clauses[i].subject)
            restore_input(command, &command->clauses[i]);
    for (int i = 0; i < command->clause_count && !command->parser->failed; i++) {
        if (command->clauses[i].verb == &hp_preset_step) {
            refuse_labels(command);
            expand(command, i);
        }
    }
    return !command->parser->failed;
}

const hp_verb hp_preset_step = {
    .name = "preset",
    .summary = "prepare input for a model, by name or from its config",
    .usage = "(imagenet|imagenet-v2|clip|yolo|--from PATH) INPUT...",
    .example = "halfpix preset --from model/ then convert-fp16 photo.jpg -o photo.npy",
    .options = option_table,
    .has_subject = true,
    .makes_tensor = true,
    .advice = "to change a step, start from the chain that --print shows",
};
