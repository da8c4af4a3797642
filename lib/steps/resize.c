/* The options of resize. Its sizes are in resize_size.c, and its plans in resize_plan.c. */
#include "steps/resize.h"

#include <string.h>

#include "options/values.h"

/* The rules for the size come first, in the order of hp_size_rule. */
enum {
    SIZE,
    SCALE,
    SHORT,
    FIT,
    COVER,
    FIT_OR_COVER,
    AREA,
    BUCKETS,
    MAX_LONG,
    MULTIPLE,
    ROUND,
    RECOMPUTE_SCALE,
    NO_ENLARGE,
    MODE,
    ANTIALIAS,
    NO_ANTIALIAS,
    ALIGN_CORNERS,
    FP32_POSITIONS,
    EXACT,
    LINEAR,
    IGNORE,
    VECTORS
};
static const char *const modes[] = {"nearest", "nearest-exact", "bilinear",  "bicubic",
                                    "lanczos", "area",          "trilinear", NULL};
static const char *const roundings[] = {"even", "down", "up",    "half-up", "pixtral",
                                        "timm", "vilt", "yolos", NULL};
static const char *const libraries[] = {"pillow", "opencv", "torchvision", NULL};

static const hp_option option_table[] = {
    [SIZE] = {"size", "WxH[xD]", "this size; Wx or xH keeps the aspect ratio"},
    [SCALE] = {"scale", "F[,FY[,FZ]]", "multiply the sides, rounding down"},
    [SHORT] = {"short", "N", "make the short side N"},
    [FIT] = {"fit", "WxH", "the largest size that fits inside this"},
    [COVER] = {"cover", "WxH", "the smallest size that covers this"},
    [FIT_OR_COVER] = {"fit-or-cover", "WxH", "whichever changes the size less", .rare = true},
    [AREA] = {"area", "MIN,MAX", "bring the number of pixels into this range", .rare = true},
    [BUCKETS] = {"buckets", "WxH,...", "cover the one nearest in shape, and crop to it"},
    [MAX_LONG] = {"max-long", "N", "with --short, a limit on the long side", .rare = true},
    [MULTIPLE] = {"multiple", "N", "make each side a multiple of N", .rare = true},
    [ROUND] = {"round", "HOW", "for the sides (default even)", roundings, .rare = true},
    [RECOMPUTE_SCALE] = {"recompute-scale", NULL, "take positions from the sizes, not from --scale",
                         .rare = true},
    [NO_ENLARGE] = {"no-enlarge", NULL, "an image that would grow keeps its size"},
    [MODE] = {"mode", "MODE", "default bicubic", modes},
    [ANTIALIAS] = {"antialias", NULL, "as in Pillow and torchvision (the default)"},
    [NO_ANTIALIAS] = {"no-antialias", NULL, "as in F.interpolate and OpenCV"},
    [ALIGN_CORNERS] = {"align-corners", NULL, "keep the corner pixels' centres; no antialiasing"},
    [FP32_POSITIONS] = {"fp32-positions", NULL, "round them as for a float32 tensor", .rare = true},
    [EXACT] = {"exact", "LIBRARY", "match its 8-bit result", libraries},
    [LINEAR] = {"linear", NULL, "blend in linear light"},
    [IGNORE] = {"ignore", "V|nan", "leave out samples of this value", .rare = true},
    [VECTORS] = {"vectors", NULL, "scale channels 0 and 1 with the sides", .rare = true},
    {0},
};

static void refuse_beside(const hp_arg *arg, const char *option, const char *value)
{
    if (arg->text)
        hp_refuse(arg->parser, "--%s does not go with --%s%s%s; leave one out", arg->option->name,
                  option, *value ? " " : "", value);
}

static void read_scale(const hp_arg *arg, hp_resize_options *resize)
{
    hp_values factors = hp_arg_reals(arg, HP_FINITE);
    resize->scales = factors.count;
    for (int i = 0; i < factors.count; i++) {
        if (i == 3 || factors.at[i] <= 0) {
            hp_arg_refuse(arg, "expected one to three factors above 0");
            break;
        }
        resize->scale[i] = factors.at[i];
    }
}

static void read_area(const hp_arg *arg, hp_resize_options *resize)
{
    if (hp_arg_wholes(arg, 0, HP_MAX_WHOLE, resize->area, 2) != 2 ||
        resize->area[1] < hp_max(resize->area[0], 1))
        hp_arg_refuse(arg, "expected MIN,MAX in pixels, the lower first");
}

static void read_buckets(const hp_arg *arg, hp_resize_options *resize)
{
    int64_t length = (int64_t)strlen(arg->text);
    char *rest = hp_parser_alloc(arg->parser, length + 1, 1);
    resize->buckets = hp_parser_alloc(arg->parser, length / 4 + 2, sizeof *resize->buckets);
    if (!rest || !resize->buckets)
        return;
    memcpy(rest, arg->text, length);
    hp_arg bucket = *arg;
    while (!arg->parser->failed && (bucket.text = strsep(&rest, ","))) {
        bucket.text += strspn(bucket.text, " ");
        hp_arg_size(&bucket, HP_SIDES_BOTH, resize->buckets[resize->bucket_count++]);
    }
}

/* Whether --round can change the sides. */
static bool takes_rounding(const hp_resize_options *resize)
{
    switch (resize->rounding) {
    case HP_ROUND_PIXTRAL:
        return resize->rule == HP_SIZE_FIT;
    case HP_ROUND_TIMM:
        return resize->rule == HP_SIZE_FIT || resize->rule == HP_SIZE_COVER;
    case HP_ROUND_VILT:
    case HP_ROUND_YOLOS:
        return resize->rule == HP_SIZE_SHORT;
    default:
        return resize->rule != HP_SIZE_AREA && resize->rule != HP_SIZE_BUCKETS;
    }
}

static void read_rounding(const hp_arg *args, hp_resize_options *resize)
{
    resize->multiple = hp_arg_whole(&args[MULTIPLE], 1, HP_MAX_WHOLE, 0);
    resize->rounding = hp_arg_choice(&args[ROUND], HP_ROUND_EVEN);
    if (args[ROUND].text && !takes_rounding(resize))
        hp_refuse(args->parser, "--round %s does not go with --%s; leave one out", args[ROUND].text,
                  args[resize->rule].option->name);
    bool whole = resize->rule == HP_SIZE_SCALE || resize->rule == HP_SIZE_SHORT ||
                 (resize->rule == HP_SIZE_GIVEN && resize->size[0] && resize->size[1]);
    if (whole && !resize->multiple && resize->rounding <= HP_ROUND_HALF_UP)
        hp_arg_unused(&args[ROUND], "on whole sides, without --multiple");
}

static void read_size(const hp_arg *args, hp_resize_options *resize)
{
    resize->rule = hp_arg_one_of(&args[SIZE], BUCKETS + 1, "resize");
    const hp_arg *arg = &args[resize->rule];
    if (resize->rule == HP_SIZE_SCALE) {
        read_scale(arg, resize);
    } else if (resize->rule == HP_SIZE_SHORT) {
        resize->size[0] = hp_arg_whole(arg, 1, HP_MAX_WHOLE, 1);
    } else if (resize->rule == HP_SIZE_AREA) {
        read_area(arg, resize);
    } else if (resize->rule == HP_SIZE_BUCKETS) {
        read_buckets(arg, resize);
        refuse_beside(&args[MULTIPLE], "buckets", "");
        refuse_beside(&args[NO_ENLARGE], "buckets", "");
    } else {
        hp_arg_size(arg, resize->rule == HP_SIZE_GIVEN ? HP_SIDES_OPEN : HP_SIDES_BOTH,
                    resize->size);
    }
    if (resize->rule != HP_SIZE_SCALE)
        hp_arg_unused(&args[RECOMPUTE_SCALE], "without --scale");
    if (resize->rule != HP_SIZE_SHORT)
        hp_arg_unused(&args[MAX_LONG], "without --short");
    resize->max_long = hp_arg_whole(&args[MAX_LONG], 1, HP_MAX_WHOLE, 0);
    resize->recompute_scale = args[RECOMPUTE_SCALE].text;
    resize->no_enlarge = args[NO_ENLARGE].text;
    read_rounding(args, resize);
}

/* Of --antialias and --no-antialias, the later one overrules the other. */
static void refuse_antialias(const hp_arg *args, int which, const char *option, const char *value)
{
    if (args[which].position > args[which == ANTIALIAS ? NO_ANTIALIAS : ANTIALIAS].position)
        refuse_beside(&args[which], option, value);
}

static void check_exact(const hp_arg *args, hp_resize_mode mode, hp_arithmetic arithmetic)
{
    static const struct {
        hp_resize_mode first, last;
        const char *names;
    } takes[] = {
        [HP_LIKE_PILLOW] = {HP_RESIZE_NEAREST_EXACT, HP_RESIZE_LANCZOS,
                            "nearest-exact, bilinear, bicubic or lanczos"},
        [HP_LIKE_OPENCV] = {HP_RESIZE_BILINEAR, HP_RESIZE_BILINEAR, "bilinear"},
        [HP_LIKE_TORCHVISION] = {HP_RESIZE_NEAREST_EXACT, HP_RESIZE_LANCZOS,
                                 "nearest-exact, bilinear, bicubic or lanczos"},
    };
    const char *library = args[EXACT].text;
    if (mode < takes[arithmetic].first || mode > takes[arithmetic].last)
        hp_refuse(args->parser, "--exact %s takes --mode %s, not %s", library,
                  takes[arithmetic].names, modes[mode]);
    if (mode != HP_RESIZE_NEAREST_EXACT)
        refuse_antialias(args, arithmetic == HP_LIKE_OPENCV ? ANTIALIAS : NO_ANTIALIAS, "exact",
                         library);
    refuse_beside(&args[ALIGN_CORNERS], "exact", library);
    refuse_beside(&args[LINEAR], "exact", library);
    hp_arg_unused(&args[RECOMPUTE_SCALE],
                  "with --exact, which always takes positions from the sizes");
}

static void check_mode(const hp_arg *args, hp_resize_mode mode, const hp_step_request *request)
{
    bool nearest = mode <= HP_RESIZE_NEAREST_EXACT, unfiltered = nearest || mode == HP_RESIZE_AREA;
    if (request->labels && !nearest)
        hp_refuse(args->parser,
                  "--mode %s would blend the labels of --%s; use nearest-exact or nearest",
                  modes[mode], request->labels);
    /* --no-antialias is let through, since it is how F.interpolate runs these modes. */
    if (unfiltered)
        refuse_antialias(args, ANTIALIAS, "mode", modes[mode]);
    if (mode == HP_RESIZE_LANCZOS)
        refuse_antialias(args, NO_ANTIALIAS, "mode", modes[mode]);
    if (unfiltered || mode == HP_RESIZE_LANCZOS)
        refuse_beside(&args[ALIGN_CORNERS], "mode", modes[mode]);
    if (args[ALIGN_CORNERS].text)
        refuse_antialias(args, ANTIALIAS, "align-corners", "");
    if (nearest)
        hp_arg_unused(&args[LINEAR], "with a nearest mode, which blends nothing");
    if (request->unscaled)
        refuse_beside(&args[LINEAR], "unscaled", "");
}

static void read_field(const hp_step_request *request, hp_field_options *field)
{
    const hp_arg *args = request->args;
    field->ignores = args[IGNORE].text;
    field->vectors = args[VECTORS].text;
    for (int option = IGNORE; option <= VECTORS; option++) {
        if (request->labels)
            refuse_beside(&args[option], request->labels, "");
        if (args[EXACT].text)
            refuse_beside(&args[option], "exact", "");
        if (args[LINEAR].text)
            refuse_beside(&args[option], "linear", "");
    }
    if (!field->ignores)
        return;
    double ignored = 0;
    hp_arg_exact_reals(&args[IGNORE], HP_ANY_REAL, &ignored, 1);
    field->ignored = (float)ignored;
    int mode = hp_arg_choice(&args[MODE], HP_RESIZE_BILINEAR);
    if (mode != HP_RESIZE_BILINEAR && mode != HP_RESIZE_AREA)
        hp_refuse(args->parser, "--ignore takes --mode bilinear or area, not %s", modes[mode]);
}

static hp_step build(const hp_step_request *request)
{
    const hp_arg *args = request->args;
    hp_resize_options *resize = request->settings;
    read_size(args, resize);
    read_field(request, &resize->field);
    resize->arithmetic = HP_LIKE_PILLOW + hp_arg_choice(&args[EXACT], -1);
    const char *labels = request->labels;
    if (labels && hp_arg_choice(&args[MODE], -1) != HP_RESIZE_NEAREST_EXACT)
        refuse_beside(&args[EXACT], labels, "");
    bool bilinear = resize->arithmetic == HP_LIKE_OPENCV || resize->field.ignores;
    resize->mode = hp_arg_choice(&args[MODE], bilinear ? HP_RESIZE_BILINEAR
                                              : labels ? HP_RESIZE_NEAREST_EXACT
                                                       : HP_RESIZE_BICUBIC);
    resize->default_mode = !args[MODE].text && resize->mode == HP_RESIZE_BICUBIC;
    if (resize->arithmetic != HP_LIKE_PYTORCH)
        check_exact(args, resize->mode, resize->arithmetic);
    check_mode(args, resize->mode, request);
    resize->align_corners = args[ALIGN_CORNERS].text;
    resize->linear = args[LINEAR].text;
    /* Mode area always averages every input pixel, which --fast-decode must know. */
    if ((args[ANTIALIAS].text || args[NO_ANTIALIAS].text) && resize->mode != HP_RESIZE_AREA)
        resize->antialias = args[ANTIALIAS].position > args[NO_ANTIALIAS].position;
    else
        resize->antialias = !resize->align_corners && resize->mode != HP_RESIZE_TRILINEAR;
    bool blends = resize->mode > HP_RESIZE_NEAREST_EXACT;
    resize->fp32_positions = args[FP32_POSITIONS].text;
    if (resize->antialias || resize->align_corners || args[EXACT].text ||
        (resize->mode != HP_RESIZE_BILINEAR && resize->mode != HP_RESIZE_BICUBIC))
        hp_arg_unused(&args[FP32_POSITIONS],
                      "except on a plain bilinear or bicubic --no-antialias");
    return (hp_step){hp_resize_plan_step, resize, .blends = blends,
                     .only_moves = !blends && !resize->field.vectors};
}

const hp_verb hp_resize_step = {
    .name = "resize",
    .summary = "change the size, as F.interpolate does",
    .usage = "(--size|--scale|--short|--fit|...) INPUT... -o OUTPUT",
    .example = "halfpix resize --size 800x photo.jpg -o small.jpg",
    .options = option_table,
    .build = build,
    .settings_bytes = sizeof(hp_resize_options),
};
