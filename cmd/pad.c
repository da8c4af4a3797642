/* halfpix pad */
#include "steps/pad.h"
#include "cmd/borders.h"
#include "cmd/memory.h"
#include "cmd/values.h"

/* The first three are in the order of the rules in steps/pad.h. */
enum { PAD, TO, MULTIPLE, ANCHOR, MODE, VALUE };
static const char *const anchors[] = {"center", "top-left", NULL};
static const char *const modes[] = {CLI_BORDER_NAMES, NULL};

static const cli_option options[] = {
    [PAD] = {"pad", "AMOUNTS", "N, or X,Y, or L,R,T,B[,FRONT,BACK]; negative crops"},
    [TO] = {"to", "WxH", "pad up to this size"},
    [MULTIPLE] = {"multiple", "N", "pad each side up to a multiple of N"},
    [ANCHOR] = {"anchor", "PLACE", "for those two (default center)", anchors},
    [MODE] = {"mode", "BORDER", "default constant", modes},
    [VALUE] = {"value", "V[,V...]", "the constant, or one per channel (default 0)"},
    {0},
};

static void read_amounts(const cli_arg *arg, hp_pad_options *pad)
{
    int64_t amounts[6];
    int count = cli_wholes(arg, -HP_PAD_MAX, HP_PAD_MAX, amounts, HP_COUNT(amounts));
    if (count == 3 || count == 5)
        cli_bad_value(arg, "expected N, or X,Y, or L,R,T,B, or L,R,T,B,FRONT,BACK");
    for (int64_t axis = 0; axis < (count == 6 ? 3 : 2); axis++) {
        pad->before[axis] = amounts[count <= 2 ? axis % count : 2 * axis];
        pad->after[axis] = amounts[count <= 2 ? axis % count : 2 * axis + 1];
    }
}

static cli_step build(const cli_arg *args, const hp_recipe *recipe)
{
    hp_pad_options *pad = cli_alloc(1, sizeof *pad);
    pad->rule = cli_one_of(&args[PAD], 3, "pad");
    if (pad->rule == HP_PAD_AMOUNTS) {
        read_amounts(&args[PAD], pad);
        cli_reject(&args[ANCHOR], "with --pad");
    } else if (pad->rule == HP_PAD_TO) {
        cli_size(&args[TO], CLI_SIZE_PLAIN, pad->size);
    } else {
        pad->size[0] = pad->size[1] = cli_whole(&args[MULTIPLE], 1, CLI_MAX_WHOLE, 1);
    }
    pad->top_left = cli_choice(&args[ANCHOR], 0);
    pad->border = cli_border(cli_choice(&args[MODE], HP_BORDER_CONSTANT));
    if (pad->border != HP_BORDER_CONSTANT)
        cli_reject(&args[VALUE], "unless --mode is constant");
    pad->value = cli_reals(&args[VALUE], recipe->keep_type ? CLI_STORED : CLI_ANY_REAL);
    return (cli_step){.step = {hp_pad_plan_step, pad}};
}

const cli_verb cli_pad = {
    .name = "pad",
    .summary = "extend or cut the edges, as F.pad does",
    .usage = "(--pad AMOUNTS|--to WxH|--multiple N) INPUT... -o OUTPUT",
    .example = "halfpix pad --multiple 64 --mode reflect scan.png -o padded.png",
    .options = options,
    .groups = CLI_ALL_GROUPS,
    .build = build,
};
