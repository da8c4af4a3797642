#include "pipeline/recipe.h"

#include "core/serial.h"
#include "options/values.h"
#include "plan/opaque.h"
#include "steps/resize.h"
#include "steps/shared_options.h"
#include "steps/stitch.h"

static void refuse_changing(hp_parser *parser, const char *dashes, const char *what)
{
    hp_refuse(parser, "%s%s would change the values that --keep-type keeps; leave one out", dashes,
              what);
}

static void check_keep_type(const hp_command *command, const hp_recipe *recipe)
{
    static const int changing[] = {HP_OPTION_DTYPE, HP_OPTION_DEPTH, HP_OPTION_TO_SRGB,
                                   HP_OPTION_BACKGROUND};
    for (int i = 0; i < HP_COUNT(changing); i++)
        if (command->shared[changing[i]].text)
            refuse_changing(command->parser, "--", hp_shared_options[changing[i]].name);
    if (recipe->channels == HP_CHANNELS_GRAY)
        refuse_changing(command->parser, "--", "channels gray");
}

static void check_indexed(const hp_command *command)
{
    static const int colouring[] = {HP_OPTION_CHANNELS, HP_OPTION_TO_SRGB, HP_OPTION_BACKGROUND};
    for (int i = 0; i < HP_COUNT(colouring); i++)
        if (command->shared[colouring[i]].text)
            hp_refuse(command->parser,
                      "--%s works on colours, and --indexed gives indices; leave one out",
                      hp_shared_options[colouring[i]].name);
}

static hp_write_options write_options_of(const hp_arg *shared)
{
    return (hp_write_options){
        .quality = (int)hp_arg_whole(&shared[HP_OPTION_QUALITY], 1, 100, 90),
        .quality_given = shared[HP_OPTION_QUALITY].text,
        .full_chroma = hp_arg_choice(&shared[HP_OPTION_CHROMA], 0),
        .chroma_given = shared[HP_OPTION_CHROMA].text,
        .small = hp_arg_choice(&shared[HP_OPTION_COMPRESSION], 0),
        .small_given = shared[HP_OPTION_COMPRESSION].text,
        .lossless = shared[HP_OPTION_LOSSLESS].text,
        .tensor_name = shared[HP_OPTION_TENSOR].text,
    };
}

hp_recipe hp_recipe_of(const hp_command *command)
{
    const hp_arg *shared = command->shared;
    bool indexed = shared[HP_OPTION_INDEXED].text, keep_type = shared[HP_OPTION_KEEP_TYPE].text;
    if (indexed)
        check_indexed(command);
    int depth = hp_arg_choice(&shared[HP_OPTION_DEPTH], -1);
    hp_recipe recipe = {
        .serial = hp_serial_next(),
        .read.layout = HP_LAYOUT_CHW + hp_arg_choice(&shared[HP_OPTION_INPUT_LAYOUT], -1),
        .read.max_pixels =
            hp_arg_whole(&shared[HP_OPTION_MAX_PIXELS], 1, INT64_MAX, HP_DEFAULT_MAX_PIXELS),
        .dtype_given = shared[HP_OPTION_DTYPE].text,
        .dtype = hp_arg_choice(&shared[HP_OPTION_DTYPE], HP_F32),
        .channels = HP_CHANNELS_GRAY + hp_arg_choice(&shared[HP_OPTION_CHANNELS], -1),
        .unscaled = shared[HP_OPTION_UNSCALED].text || indexed || keep_type,
        .keep_type = keep_type,
        .read.kept_types = keep_type ? HP_ALL_TYPES : 0,
        .read.indexed = indexed,
        .orient = shared[HP_OPTION_ORIENT].position >= shared[HP_OPTION_NO_ORIENT].position,
        .orient_tiff = shared[HP_OPTION_ORIENT_TIFF].text,
        .read.to_srgb = shared[HP_OPTION_TO_SRGB].text,
        .fast_decode = shared[HP_OPTION_FAST_DECODE].text,
        .read.allow_truncated = shared[HP_OPTION_ALLOW_TRUNCATED].text,
        .straight_alpha = shared[HP_OPTION_STRAIGHT_ALPHA].text,
        .read.volume = shared[HP_OPTION_VOLUME].text,
        .read.tensor_name = shared[HP_OPTION_TENSOR].text,
        .read.keep_metadata = shared[HP_OPTION_KEEP_METADATA].text,
        .keep_values = shared[HP_OPTION_KEEP_VALUES].text,
        .write = write_options_of(shared),
        .depth = depth < 0 ? 0 : 8 << depth,
        .layout = HP_LAYOUT_CHW + hp_arg_choice(&shared[HP_OPTION_LAYOUT], -1),
        .batch_axis = shared[HP_OPTION_BATCH_AXIS].text,
        .squeeze = shared[HP_OPTION_SQUEEZE].text,
        .read.thorough = shared[HP_OPTION_STRICT].text,
        .strict = shared[HP_OPTION_STRICT].text,
    };
    recipe.read.max_claimed_pixels =
        shared[HP_OPTION_MAX_PIXELS].text ? 0 : HP_DEFAULT_MAX_CLAIMED_PIXELS;
    if (recipe.dtype == HP_F16)
        recipe.read.narrowing = HP_LOADED_AS_HALF;
    recipe.background = hp_arg_reals(&shared[HP_OPTION_BACKGROUND], HP_FINITE);
    if (recipe.background.count == 2 || recipe.background.count > 3)
        hp_arg_refuse(&shared[HP_OPTION_BACKGROUND], "expected one value, or red, green and blue");
    if (keep_type)
        check_keep_type(command, &recipe);
    return recipe;
}

static bool has_known_extension(const char *path)
{
    return hp_codec_of_extension(path);
}

unsigned hp_recipe_border_types(const hp_recipe *recipe)
{
    unsigned types = HP_ALL_TYPES;
    for (int s = 0; s < recipe->step_count; s++) {
        const hp_values *border = recipe->steps[s].border;
        for (int i = 0; border && i < border->count; i++)
            for (hp_type type = HP_U32; type <= HP_BOOL; type++)
                if (!hp_opaque_holds(type, border->whole[i]))
                    types &= ~HP_BIT(type);
    }
    return types;
}

/* If the steps only move samples, or do so up to a rounding to 16 bits, asks readers not to convert
 * the samples first. */
static void ask_for_stored_samples(hp_recipe *recipe)
{
    hp_read_options *read = &recipe->read;
    if (recipe->dtype_given || recipe->background.count || read->to_srgb ||
        recipe->channels == HP_CHANNELS_GRAY)
        return;
    /* Only an array's shape tells whether stitch blends, so the job decides that when it opens one.
     */
    const hp_step *first = recipe->steps;
    bool may_blend = recipe->step_count && first->plan == hp_stitch_plan_step &&
                     !first->only_moves && !read->volume;
    int moving = may_blend;
    while (moving < recipe->step_count && recipe->steps[moving].only_moves)
        moving++;
    recipe->only_moves = moving == recipe->step_count;
    if (!recipe->only_moves && !may_blend && recipe->steps[moving].narrows)
        read->narrowing = HP_CONVERTED;
    if (!recipe->only_moves || recipe->keep_type)
        return;
    if (!recipe->depth && recipe->channels != HP_CHANNELS_RGBA)
        read->kept_types = hp_recipe_border_types(recipe);
    read->keep_palette = recipe->depth != 16 && !recipe->channels && !recipe->makes_tensor;
}

bool hp_recipe_add_steps(hp_recipe *recipe, const hp_command *command)
{
    hp_parser *parser = command->parser;
    hp_step_request request = {
        .parser = parser,
        .labels = recipe->keep_type      ? "keep-type"
                  : recipe->read.indexed ? "indexed"
                                         : NULL,
        .keep_type = recipe->keep_type,
        .unscaled = recipe->unscaled,
        .has_known_extension = has_known_extension,
    };
    hp_step *steps = hp_parser_alloc(parser, command->clause_count, sizeof *steps);
    bool blends = false, patches = false;
    for (int i = 0; i < command->clause_count; i++) {
        const hp_verb *verb = command->clauses[i].verb;
        if (verb->makes_tensor && !verb->only_moves && recipe->keep_type)
            refuse_changing(parser, "", verb->name);
        request.args = command->clauses[i].args;
        request.settings = hp_parser_alloc(parser, 1, verb->settings_bytes);
        if (!steps || !request.settings)
            return false;
        steps[i] = verb->build(&request);
        blends |= steps[i].blends;
        if (patches && !steps[i].any_shape)
            hp_refuse(parser, "%s needs a picture, not rows of patches; put it before patchify",
                      verb->name);
        patches |= steps[i].makes_patches;
    }
    if (patches && recipe->layout == HP_LAYOUT_HWC)
        hp_refuse(parser, "--layout hwc does not go with patchify, whose rows hold C,P,P");
    if (!blends)
        hp_arg_unused(&command->shared[HP_OPTION_STRAIGHT_ALPHA],
                      "unless a resize or warp-grid blends pixels");
    if (!hp_resize_takes_reduced(steps))
        hp_arg_unused(&command->shared[HP_OPTION_FAST_DECODE],
                      "unless the first step is a resize that antialiases, without --linear, "
                      "--ignore or --vectors");
    recipe->makes_tensor = command->makes_tensor || recipe->dtype_given;
    recipe->steps = steps;
    recipe->step_count = command->clause_count;
    if (!parser->failed)
        ask_for_stored_samples(recipe);
    return !parser->failed;
}
