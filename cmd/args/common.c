#include "cmd/args/common.h"

#include <string.h>

#include "cmd/args/device.h"
#include "cmd/memory.h"
#include "cmd/term/messages.h"
#include "cmd/values.h"
#include "core/threads.h"

/* Each in the order of the enum that it stands for. */
static const char *const layouts[] = {"chw", "hwc", NULL};
static const char *const channels[] = {"gray", "rgb", "bgr", "rgba", NULL};
static const char *const formats[] = {"png", "jpeg", "npy", "raw", NULL};
static const char *const dtypes[] = {"fp32", "fp16", NULL};
static const char *const depths[] = {"8", "16", NULL};
static const char *const chromas[] = {"420", "444", NULL};
static const char *const compressions[] = {"fast", "small", NULL};

/* clang-format off */
const cli_option cli_common_options[] = {
    [CLI_INPUT_LAYOUT] = {"input-layout", "LAYOUT", "the axes of .npy input", layouts, 0, CLI_INPUT | CLI_INSPECTING},
    [CLI_CHANNELS] = {"channels", "KIND", "convert on load", channels, 0, CLI_INPUT | CLI_INSPECTING},
    [CLI_STRAIGHT_ALPHA] = {"straight-alpha", NULL, "blend colour without weighting it by alpha", NULL, 0, CLI_INPUT},
    [CLI_INDEXED] = {"indexed", NULL, "keep a palette PNG's indices, as for label masks", NULL, 0, CLI_INPUT | CLI_INSPECTING},
    [CLI_ORIENT] = {"orient", NULL, "apply EXIF orientation (the default)", NULL, 0, CLI_INPUT | CLI_INSPECTING},
    [CLI_NO_ORIENT] = {"no-orient", NULL, "ignore EXIF orientation", NULL, 0, CLI_INPUT | CLI_INSPECTING},
    [CLI_TO_SRGB] = {"to-srgb", NULL, "convert through the embedded ICC profile", NULL, 0, CLI_INPUT | CLI_INSPECTING},
    [CLI_FAST_DECODE] = {"fast-decode", NULL, "let a JPEG shrink while decoding, before a resize", NULL, 0, CLI_INPUT},
    [CLI_BACKGROUND] = {"background", "V[,V...]", "lay an image with alpha over this colour", NULL, 0, CLI_INPUT | CLI_INSPECTING},
    [CLI_ALLOW_TRUNCATED] = {"allow-truncated", NULL, "read what a cut file has, and fill the rest", NULL, 0, CLI_INPUT | CLI_INSPECTING},

    [CLI_OUTPUT_PATH] = {"output", "PATH", "a file, a directory, or - for standard output", NULL, 'o', CLI_OUTPUT},
    [CLI_FORMAT] = {"format", "FORMAT", "instead of the extension's", formats, 'f', CLI_OUTPUT},
    [CLI_DTYPE] = {"dtype", "TYPE", "the type to load into", dtypes, 0, CLI_OUTPUT},
    [CLI_DEPTH] = {"depth", "BITS", "write integers", depths, 0, CLI_OUTPUT},
    [CLI_UNSCALED] = {"unscaled", NULL, "integer samples keep their values, in and out", NULL, 0, CLI_OUTPUT | CLI_INSPECTING},
    [CLI_KEEP_TYPE] = {"keep-type", NULL, "keep an array's stored type, such as int64 labels", NULL, 0, CLI_OUTPUT | CLI_INSPECTING},
    [CLI_KEEP_METADATA] = {"keep-metadata", NULL, "copy DPI, EXIF and XMP to an image output", NULL, 0, CLI_OUTPUT},
    [CLI_QUALITY] = {"quality", "N", "JPEG quality, 1 to 100 (default 90)", NULL, 0, CLI_OUTPUT},
    [CLI_CHROMA] = {"chroma", "SAMPLING", "JPEG chroma (default 420)", chromas, 0, CLI_OUTPUT},
    [CLI_COMPRESSION] = {"compression", "EFFORT", "for PNG (default fast)", compressions, 0, CLI_OUTPUT},
    [CLI_LAYOUT] = {"layout", "LAYOUT", "the axes of .npy and raw output", layouts, 0, CLI_OUTPUT},
    [CLI_BATCH_AXIS] = {"batch-axis", NULL, "add a leading 1 to an output under rank 4", NULL, 0, CLI_OUTPUT},
    [CLI_SQUEEZE] = {"squeeze", NULL, "drop every axis of size 1", NULL, 0, CLI_OUTPUT},
    [CLI_FORCE] = {"force", NULL, "allow an output to replace its own input", NULL, 0, CLI_OUTPUT},

    [CLI_RECURSIVE] = {"recursive", NULL, "take directories' trees, and mirror them", NULL, 'r', CLI_BATCH},
    [CLI_FILES_FROM] = {"files-from", "FILE", "take the inputs that FILE names, a line each", NULL, 0, CLI_BATCH},
    [CLI_NULL] = {"null", NULL, "NULs separate that list, and a dry run's", NULL, '0', CLI_BATCH},
    [CLI_SKIP_EXISTING] = {"skip-existing", NULL, "resume: leave the outputs that are there", NULL, 0, CLI_BATCH},
    [CLI_DRY_RUN] = {"dry-run", NULL, "print what would be written", NULL, 'n', CLI_BATCH},
    [CLI_SHARD] = {"shard", "I/N", "do only part I, from 0, of N", NULL, 0, CLI_BATCH},
    [CLI_STACK] = {"stack", NULL, "write all results as one N,C,H,W array", NULL, 0, CLI_BATCH},
    [CLI_SKIP_FAILED] = {"skip-failed", NULL, "write the stack without the inputs that fail", NULL, 0, CLI_BATCH},
    [CLI_MANIFEST] = {"manifest", "FILE", "record each input's outcome and digest as JSON", NULL, 0, CLI_BATCH},
    [CLI_CHECK] = {"check", "FILE", "write nothing; compare digests with that manifest", NULL, 0, CLI_BATCH},

    [CLI_DEVICE] = {"device", "DEVICE", "cpu (the default), cuda, cuda:N or auto", NULL, 0, CLI_RUNNING},
    [CLI_THREADS] = {"threads", "N", "default: the processors that this process may use", NULL, 'j', CLI_RUNNING | CLI_INSPECTING},
    [CLI_MAX_PIXELS] = {"max-pixels", "N", "refuse a larger input or output (default 2^30)", NULL, 0, CLI_RUNNING | CLI_INSPECTING},
    [CLI_STRICT] = {"strict", NULL, "a warning fails its input", NULL, 0, CLI_RUNNING | CLI_INSPECTING},
    [CLI_QUIET] = {"quiet", NULL, "no warnings or progress", NULL, 'q', CLI_RUNNING | CLI_INSPECTING},
    [CLI_VERBOSE] = {"verbose", NULL, "a line per file", NULL, 'v', CLI_RUNNING},
    [CLI_BENCH] = {"bench", "N", "time N runs from memory to memory, and print JSON", NULL, 0, CLI_RUNNING},

    [CLI_HELP] = {"help", NULL, "show the help", NULL, 'h', 0},
    {0},
};
/* clang-format on */

_Static_assert((int)CLI_COMMON_COUNT <= (int)CLI_MAX_OPTIONS, "cli_command has room for them all");

void cli_check_piped_once(const cli_command *command, int others)
{
    static const int lists[] = {CLI_FILES_FROM, CLI_CHECK};
    int piped = others;
    for (int i = 0; i < command->input_count; i++)
        piped += strcmp(command->inputs[i], "-") == 0;
    for (int i = 0; i < HP_COUNT(lists); i++)
        piped += command->common[lists[i]].text && !strcmp(command->common[lists[i]].text, "-");
    if (piped > 1)
        cli_usage_error("standard input (-) is named twice, but can be read only once");
}

void cli_check_keeps_type(const hp_recipe *recipe, const char *what)
{
    if (recipe->keep_type)
        cli_usage_error("%s would change the values that --keep-type keeps; leave one out", what);
}

static void check_keep_type(const cli_arg *common, const hp_recipe *recipe)
{
    static const int changing[] = {CLI_DTYPE, CLI_DEPTH, CLI_TO_SRGB, CLI_BACKGROUND};
    for (int i = 0; i < HP_COUNT(changing); i++)
        if (common[changing[i]].text)
            cli_check_keeps_type(recipe,
                                 cli_keep_text("--%s", cli_common_options[changing[i]].name));
    if (recipe->channels == HP_CHANNELS_GRAY)
        cli_check_keeps_type(recipe, "--channels gray");
}

hp_recipe cli_common_recipe(const cli_arg *common)
{
    bool indexed = common[CLI_INDEXED].text;
    static const int colouring[] = {CLI_CHANNELS, CLI_TO_SRGB, CLI_BACKGROUND};
    for (int i = 0; indexed && i < HP_COUNT(colouring); i++) {
        const cli_arg *colour = &common[colouring[i]];
        if (colour->text)
            cli_usage_error("--%s works on colours, and --indexed gives indices; leave one out",
                            colour->option->name);
    }
    int depth = cli_choice(&common[CLI_DEPTH], -1);
    hp_recipe recipe = {
        .input_layout = HP_LAYOUT_CHW + cli_choice(&common[CLI_INPUT_LAYOUT], -1),
        .max_pixels = cli_whole(&common[CLI_MAX_PIXELS], 1, INT64_MAX, HP_DEFAULT_MAX_PIXELS),
        .dtype_given = common[CLI_DTYPE].text,
        .dtype = cli_choice(&common[CLI_DTYPE], HP_F32),
        .channels = HP_CHANNELS_GRAY + cli_choice(&common[CLI_CHANNELS], -1),
        .unscaled = common[CLI_UNSCALED].text || indexed || common[CLI_KEEP_TYPE].text,
        .keep_type = common[CLI_KEEP_TYPE].text,
        .background = cli_reals(&common[CLI_BACKGROUND], CLI_FINITE),
        .indexed = indexed,
        .orient = common[CLI_ORIENT].position >= common[CLI_NO_ORIENT].position,
        .to_srgb = common[CLI_TO_SRGB].text,
        .fast_decode = common[CLI_FAST_DECODE].text,
        .allow_truncated = common[CLI_ALLOW_TRUNCATED].text,
        .keep_metadata = common[CLI_KEEP_METADATA].text,
        .straight_alpha = common[CLI_STRAIGHT_ALPHA].text,
        .format = HP_FORMAT_NONE,
        .write = {.quality = (int)cli_whole(&common[CLI_QUALITY], 1, 100, 90),
                  .full_chroma = cli_choice(&common[CLI_CHROMA], 0),
                  .small = cli_choice(&common[CLI_COMPRESSION], 0)},
        .depth = depth < 0 ? 0 : 8 << depth,
        .layout = HP_LAYOUT_CHW + cli_choice(&common[CLI_LAYOUT], -1),
        .batch_axis = common[CLI_BATCH_AXIS].text,
        .squeeze = common[CLI_SQUEEZE].text,
        .strict = common[CLI_STRICT].text,
        .engine = {.kernels = cli_kernels(),
                   .threads = (int)cli_whole(&common[CLI_THREADS], 1, HP_MAX_THREADS,
                                             hp_threads_available())},
    };
    if (recipe.background.count == 2 || recipe.background.count > 3)
        cli_bad_value(&common[CLI_BACKGROUND], "expected one value, or red, green and blue");
    check_keep_type(common, &recipe);
    return recipe;
}
