/* The shared options that the program adds to the library's: files, batches and running. */
#ifndef HP_CMD_ARGS_OPTIONS_H
#define HP_CMD_ARGS_OPTIONS_H

#include "options/command.h"
#include "pipeline/recipe.h"
#include "steps/shared_options.h"

/* Indices into a command's `shared`. */
enum {
    CLI_OUTPUT_PATH = HP_OPTION_COUNT,
    CLI_FORMAT,
    CLI_FORCE,
    CLI_DROP_EXTRAS,
    CLI_RECURSIVE,
    CLI_FILES_FROM,
    CLI_NULL,
    CLI_SKIP_EXISTING,
    CLI_DRY_RUN,
    CLI_SHARD,
    CLI_MIN_SIZE,
    CLI_FRAMES,
    CLI_SPLIT,
    CLI_STACK,
    CLI_SKIP_FAILED,
    CLI_STATS,
    CLI_MANIFEST,
    CLI_CHECK,
    CLI_DEVICE,
    CLI_THREADS,
    CLI_QUIET,
    CLI_VERBOSE,
    CLI_BENCH,
    CLI_HELP,
    CLI_SHARED_COUNT
};

/* A further group of options: those that find inputs, which info also takes. */
enum { CLI_FOR_LISTING = HP_FOR_INSPECTING << 1 };

/* The table of those options. Its first row is that of CLI_OUTPUT_PATH. */
extern const hp_option cli_options[];

/* The recipe that all shared options make, without its steps and its output format. */
hp_recipe cli_recipe_of(const hp_command *command);

/* Refuses a command that would read standard input twice, counting `others` beside its inputs. */
void cli_check_piped_once(const hp_command *command, int others);

/* Refuses the options of CLI_FOR_LISTING that could have no effect. */
void cli_check_listing(const hp_command *command);

#endif
