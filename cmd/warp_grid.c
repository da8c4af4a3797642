/* halfpix warp-grid */
#include "steps/warp_grid.h"
#include "cmd/args/common.h"
#include "cmd/borders.h"
#include "cmd/memory.h"
#include "cmd/term/messages.h"
#include "cmd/values.h"

/* The first six are in the order of the sources in steps/warp_grid.h. */
enum { GRID, MAP, FLOW, AFFINE, HOMOGRAPHY, ROTATE, SIZE, MODE, PADDING, VALUE, ALIGN_CORNERS };
static const char *const modes[] = {"nearest", "bilinear", "bicubic", NULL}; /* 1, 2 and 4 taps */
static const char *const paddings[] = {CLI_BORDER_NAMES, "reflection", NULL};

static const cli_option options[] = {
    [GRID] = {"grid", "FILE", "positions in [-1, 1], x first: .npy of [N,][D,]H,W,2|3"},
    [MAP] = {"map", "FILE", "positions in pixels, as for OpenCV's remap"},
    [FLOW] = {"flow", "FILE", "offsets in pixels: .npy or Middlebury .flo"},
    [AFFINE] = {"affine", "A,B,C,D,E,F", "the theta of F.affine_grid"},
    [HOMOGRAPHY] = {"homography", "H11,...", "9 numbers, from input pixels to output pixels"},
    [ROTATE] = {"rotate", "DEGREES", "counter-clockwise about the centre"},
    [SIZE] = {"size", "WxH", "the output's, for those three (default the input's)"},
    [MODE] = {"mode", "MODE", "default bilinear", modes},
    [PADDING] = {"padding", "BORDER", "default zeros", paddings},
    [VALUE] = {"value", "V[,V...]", "the constant outside, or one per channel (default 0)"},
    [ALIGN_CORNERS] = {"align-corners", NULL, "-1 and 1 are the corner pixels' centres"},
    {0},
};

static void read_transform(const cli_arg *args, hp_warp_options *warp)
{
    const cli_arg *arg = &args[warp->source];
    int count = warp->source == HP_WARP_AFFINE ? 6 : warp->source == HP_WARP_HOMOGRAPHY ? 9 : 1;
    cli_exact_reals(arg, CLI_FINITE, warp->numbers, count);
    double inverse[3][3];
    if (warp->source == HP_WARP_HOMOGRAPHY && !hp_homography_invert(warp->numbers, inverse))
        cli_bad_value(arg, "the matrix is singular, so it maps the image onto a line or a point");
    if (args[SIZE].text)
        cli_size(&args[SIZE], CLI_SIZE_PLAIN, warp->size);
}

static cli_step build(const cli_arg *args, const hp_recipe *recipe)
{
    hp_warp_options *warp = cli_alloc(1, sizeof *warp);
    cli_step step = {.step = {hp_warp_plan_step, warp}};
    warp->source = cli_one_of(&args[GRID], ROTATE + 1, "warp-grid");
    if (warp->source <= HP_WARP_FLOW) {
        cli_reject(&args[SIZE], "where a file gives the positions, and so the size");
        warp->field.file = cli_file(&args[warp->source]);
        step.side_input = &warp->field;
        step.takes_flow = warp->source == HP_WARP_FLOW;
    } else {
        read_transform(args, warp);
    }

    const char *labels = cli_label_option(recipe);
    warp->taps = 1 << cli_choice(&args[MODE], labels ? 0 : 1);
    step.blends = warp->taps > 1;
    if (labels && step.blends)
        cli_usage_error("--mode %s would blend the labels of --%s; use nearest", args[MODE].text,
                        labels);
    warp->align_corners = args[ALIGN_CORNERS].text;
    int padding = cli_choice(&args[PADDING], HP_BORDER_CONSTANT);
    bool reflection = padding == CLI_BORDER_NAME_COUNT;
    warp->border = !reflection           ? cli_border(padding)
                   : warp->align_corners ? HP_BORDER_REFLECT
                                         : HP_BORDER_SYMMETRIC;
    if (warp->source != HP_WARP_GRID && warp->source != HP_WARP_AFFINE && !reflection)
        cli_reject(&args[ALIGN_CORNERS], "on positions in pixels");
    if (warp->source == HP_WARP_ROTATE && warp->border != HP_BORDER_CONSTANT)
        cli_reject(&args[VALUE], "on --rotate with this --padding");
    warp->value = cli_reals(&args[VALUE], recipe->keep_type ? CLI_STORED : CLI_ANY_REAL);
    return step;
}

const cli_verb cli_warp_grid = {
    .name = "warp-grid",
    .summary = "sample at given positions, as F.grid_sample does",
    .usage = "POSITIONS INPUT... -o OUTPUT",
    .example = "halfpix warp-grid --rotate 10 --padding border frame.png -o turned.png",
    .options = options,
    .groups = CLI_ALL_GROUPS,
    .build = build,
};
