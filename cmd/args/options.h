/* The shared options that the program adds to the library's: files, batches and running.
 * A function that reads one exits with a usage error if its value is wrong. */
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

/* --shard divides the inputs by their names alone, so that runs need not talk to each other.
 * Without the option, there is only part 0 of 1. */
typedef struct {
    int64_t index, count;
} cli_shard;
cli_shard cli_shard_of(const hp_arg *arg);
bool cli_shard_has(cli_shard shard, const char *name);

/* The kernels that HALFPIX_ISA names, or else the fastest. */
const hp_kernels *cli_kernels(void);

/* The number of the GPU that --device asks for, or one of these two. It opens nothing. */
enum { CLI_NO_GPU = -1, CLI_ANY_GPU = -2 };
int cli_wanted_gpu(const hp_arg *device);

/* Gives the engine that GPU, if any; it stays open until the program ends. Returns false, having
 * said why, if it is unusable. */
bool cli_open_device(const hp_arg *device, hp_engine *engine);

#endif
