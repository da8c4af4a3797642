/* The options that all steps share, and the recipe that they make. */
#ifndef HP_CMD_ARGS_COMMON_H
#define HP_CMD_ARGS_COMMON_H

#include "cmd/args/cli.h"

/* Indices into cli_common_options and cli_command's `common`. */
enum {
    CLI_INPUT_LAYOUT,
    CLI_CHANNELS,
    CLI_STRAIGHT_ALPHA,
    CLI_INDEXED,
    CLI_ORIENT,
    CLI_NO_ORIENT,
    CLI_TO_SRGB,
    CLI_FAST_DECODE,
    CLI_BACKGROUND,
    CLI_ALLOW_TRUNCATED,

    CLI_OUTPUT_PATH,
    CLI_FORMAT,
    CLI_DTYPE,
    CLI_DEPTH,
    CLI_UNSCALED,
    CLI_KEEP_TYPE,
    CLI_KEEP_METADATA,
    CLI_QUALITY,
    CLI_CHROMA,
    CLI_COMPRESSION,
    CLI_LAYOUT,
    CLI_BATCH_AXIS,
    CLI_SQUEEZE,
    CLI_FORCE,

    CLI_RECURSIVE,
    CLI_FILES_FROM,
    CLI_NULL,
    CLI_SKIP_EXISTING,
    CLI_DRY_RUN,
    CLI_SHARD,
    CLI_STACK,
    CLI_SKIP_FAILED,
    CLI_MANIFEST,
    CLI_CHECK,

    CLI_DEVICE,
    CLI_THREADS,
    CLI_MAX_PIXELS,
    CLI_STRICT,
    CLI_QUIET,
    CLI_VERBOSE,
    CLI_BENCH,

    CLI_HELP,
    CLI_COMMON_COUNT
};

extern const cli_option cli_common_options[CLI_COMMON_COUNT + 1];

/* The recipe, short of its steps and its output format. */
hp_recipe cli_common_recipe(const cli_arg *common);

/* The option that asks for samples never to be blended, or NULL if there is none. */
static inline const char *cli_label_option(const hp_recipe *recipe)
{
    return recipe->keep_type ? "keep-type" : recipe->indexed ? "indexed" : NULL;
}

/* Refuses `what`, a step or an option that changes values, under --keep-type. */
void cli_check_keeps_type(const hp_recipe *recipe, const char *what);

/* Refuses a command that would read standard input twice, counting `others` beside its inputs. */
void cli_check_piped_once(const cli_command *command, int others);

#endif
