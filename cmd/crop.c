/* halfpix crop */
#include "steps/crop.h"
#include "cmd/memory.h"
#include "cmd/values.h"

enum { SIZE, AT };
static const cli_option options[] = {
    [SIZE] = {"size", "WxH", "the window's size"},
    [AT] = {"at", "X,Y", "its top left corner (default: centred)"},
    {0},
};

static cli_step build(const cli_arg *args, const hp_recipe *recipe)
{
    (void)recipe;
    hp_crop_options *crop = cli_alloc(1, sizeof *crop);
    cli_one_of(&args[SIZE], 1, "crop");
    cli_size(&args[SIZE], CLI_SIZE_PLAIN, crop->size);
    crop->placed = args[AT].text;
    if (crop->placed && cli_wholes(&args[AT], 0, CLI_MAX_WHOLE, crop->at, 2) != 2)
        cli_bad_value(&args[AT], "expected X,Y");
    return (cli_step){.step = {hp_crop_plan_step, crop}};
}

const cli_verb cli_crop = {
    .name = "crop",
    .summary = "cut out a window",
    .usage = "--size WxH [--at X,Y] INPUT... -o OUTPUT",
    .example = "halfpix resize --short 256 then crop --size 224x224 photo.jpg -o square.png",
    .options = options,
    .groups = CLI_ALL_GROUPS,
    .build = build,
};
