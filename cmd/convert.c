/* halfpix convert-fp16 and convert-fp32 */
#include "steps/convert.h"
#include "cmd/args/cli.h"

enum { CLIP };
static const cli_option options[] = {
    [CLIP] = {"clip", NULL, "clamp to +-65504 first, infinities too"},
    {0},
};

static cli_step step_for(const hp_convert_options *convert)
{
    return (cli_step){.step = {hp_convert_plan_step, convert, .any_shape = true}};
}

static cli_step build_fp16(const cli_arg *args, const hp_recipe *recipe)
{
    (void)recipe;
    static const hp_convert_options plain = {HP_F16, false}, clipped = {HP_F16, true};
    return step_for(args[CLIP].text ? &clipped : &plain);
}

static cli_step build_fp32(const cli_arg *args, const hp_recipe *recipe)
{
    (void)args, (void)recipe;
    static const hp_convert_options widened = {HP_F32, false};
    return step_for(&widened);
}

const cli_verb cli_convert_fp16 = {
    .name = "convert-fp16",
    .summary = "round to half precision",
    .usage = "[--clip] INPUT... -o OUTPUT",
    .example = "halfpix convert-fp16 --clip features.npy -o half.npy",
    .options = options,
    .groups = CLI_ALL_GROUPS,
    .makes_tensor = true,
    .build = build_fp16,
};

const cli_verb cli_convert_fp32 = {
    .name = "convert-fp32",
    .summary = "widen to single precision",
    .usage = "INPUT... -o OUTPUT",
    .example = "halfpix convert-fp32 photo.jpg -o photo.npy",
    .groups = CLI_ALL_GROUPS,
    .makes_tensor = true,
    .build = build_fp32,
};
