#include "cmd/args/options.h"

#include <stdio.h>
#include <stdlib.h>
#include <xxhash.h>

#include "cmd/files/identity.h"
#include "cmd/term/messages.h"
#include "core/threads.h"
#include "options/values.h"

#define ROW(index) [(index)-CLI_OUTPUT_PATH]

/* clang-format off */
const hp_option cli_options[] = {
    ROW(CLI_OUTPUT_PATH) = {"output", "PATH", "a file, a directory, or - for standard output", NULL, 'o', HP_FOR_OUTPUT},
    ROW(CLI_FORMAT) = {"format", "FORMAT", "instead of the extension's", hp_written_codec_names, 'f', HP_FOR_OUTPUT},
    ROW(CLI_FORCE) = {"force", NULL, "allow an output to replace its own input", NULL, 0, HP_FOR_OUTPUT},
    ROW(CLI_DROP_EXTRAS) = {"drop-extras", NULL, "even if that has more pages, parts or tensors", NULL, 0, HP_FOR_OUTPUT},
    ROW(CLI_RECURSIVE) = {"recursive", NULL, "take directories' trees, and mirror them", NULL, 'r', HP_FOR_BATCH | CLI_FOR_LISTING},
    ROW(CLI_FILES_FROM) = {"files-from", "FILE", "take the inputs that FILE names, a line each", NULL, 0, HP_FOR_BATCH | CLI_FOR_LISTING},
    ROW(CLI_NULL) = {"null", NULL, "paths in that list, and from -n, end in NUL", NULL, '0', HP_FOR_BATCH | CLI_FOR_LISTING},
    ROW(CLI_SKIP_EXISTING) = {"skip-existing", NULL, "resume: leave the outputs that are up to date", NULL, 0, HP_FOR_BATCH},
    ROW(CLI_DRY_RUN) = {"dry-run", NULL, "print what would be written", NULL, 'n', HP_FOR_BATCH},
    ROW(CLI_SHARD) = {"shard", "I/N", "do only part I, from 0, of N", NULL, 0, HP_FOR_BATCH},
    ROW(CLI_MIN_SIZE) = {"min-size", "WxH", "leave out the inputs that are smaller", NULL, 0, HP_FOR_BATCH},
    ROW(CLI_FRAMES) = {"frames", NULL, "read every picture of a stream, TIFF or animation", NULL, 0, HP_FOR_BATCH},
    ROW(CLI_SPLIT) = {"split", NULL, "write each item of a result to a file of its own", NULL, 0, HP_FOR_BATCH},
    ROW(CLI_STACK) = {"stack", NULL, "write all results as one N,C,H,W array", NULL, 0, HP_FOR_BATCH},
    ROW(CLI_SKIP_FAILED) = {"skip-failed", NULL, "write the stack without the inputs that fail", NULL, 0, HP_FOR_BATCH},
    ROW(CLI_STATS) = {"stats", NULL, "write nothing; print each channel's statistics", NULL, 0, HP_FOR_BATCH},
    ROW(CLI_MANIFEST) = {"manifest", "FILE", "record each input's outcome and digest as JSON", NULL, 0, HP_FOR_BATCH},
    ROW(CLI_CHECK) = {"check", "FILE", "write nothing; compare digests with that manifest", NULL, 0, HP_FOR_BATCH},
    ROW(CLI_DEVICE) = {"device", "DEVICE", "cpu (the default), cuda, cuda:N or auto", NULL, 0, HP_FOR_RUNNING},
    ROW(CLI_THREADS) = {"threads", "N", "default: the processors that this process may use", NULL, 'j', HP_FOR_RUNNING | HP_FOR_INSPECTING},
    ROW(CLI_QUIET) = {"quiet", NULL, "no warnings or progress", NULL, 'q', HP_FOR_RUNNING | HP_FOR_INSPECTING},
    ROW(CLI_VERBOSE) = {"verbose", NULL, "a line per file", NULL, 'v', HP_FOR_RUNNING},
    ROW(CLI_BENCH) = {"bench", "N", "time N runs from memory to memory, and print JSON", NULL, 0, HP_FOR_RUNNING},
    ROW(CLI_HELP) = {"help", NULL, "show the help", NULL, 'h', 0, .ends_command = true},
    {0},
};
/* clang-format on */

void cli_check_piped_once(const hp_command *command, int others)
{
    int piped = others + cli_is_dash(command->shared[CLI_FILES_FROM].text) +
                cli_is_dash(command->shared[CLI_CHECK].text);
    for (int i = 0; i < command->input_count; i++)
        piped += cli_is_dash(command->inputs[i]);
    if (piped > 1)
        cli_usage_error("standard input (-) is named twice, but can be read only once");
}

void cli_check_listing(const hp_command *command)
{
    const hp_arg *shared = command->shared;
    if (!hp_arg_file(&shared[CLI_FILES_FROM]) && !shared[CLI_DRY_RUN].text)
        hp_arg_unused(&shared[CLI_NULL], "without --files-from or --dry-run");
    if (command->input_count == 0)
        hp_arg_unused(&shared[CLI_RECURSIVE], "without a directory among the arguments");
}

hp_recipe cli_recipe_of(const hp_command *command)
{
    const hp_arg *shared = command->shared;
    hp_recipe recipe = hp_recipe_of(command);
    recipe.drop_extras = shared[CLI_DROP_EXTRAS].text;
    static hp_pool pool; /* its threads wait until the program ends */
    recipe.engine.pool = &pool;
    recipe.engine.kernels = cli_kernels();
    recipe.engine.threads =
        (int)hp_arg_whole(&shared[CLI_THREADS], 1, HP_MAX_THREADS, hp_threads_available());
    return recipe;
}

cli_shard cli_shard_of(const hp_arg *arg)
{
    if (!arg->text)
        return (cli_shard){0, 1};
    char index[10], count[10], rest;
    if (sscanf(arg->text, "%9[0-9]/%9[0-9]%c", index, count, &rest) != 2)
        hp_arg_refuse(arg, "expected I/N, such as 0/4");
    cli_shard shard = {strtol(index, NULL, 10), strtol(count, NULL, 10)};
    if (shard.index >= shard.count)
        hp_arg_refuse(arg, "I must be under N, since parts count from 0");
    return shard;
}

/* Runs on different machines and releases must agree, so this can never change. */
bool cli_shard_has(cli_shard shard, const char *name)
{
    return shard.count == 1 ||
           XXH3_64bits(name, strlen(name)) % (uint64_t)shard.count == (uint64_t)shard.index;
}

const hp_kernels *cli_kernels(void)
{
    hp_error error;
    const hp_kernels *kernels = hp_engine_choose_kernels(&error);
    if (!kernels)
        cli_usage_error("%s", error.text);
    return kernels;
}

int cli_wanted_gpu(const hp_arg *device)
{
    const char *text = device->text;
    char number[7], rest;
    if (!text || strcmp(text, "cpu") == 0)
        return CLI_NO_GPU;
    if (strcmp(text, "auto") == 0)
        return CLI_ANY_GPU;
    if (strcmp(text, "cuda") == 0)
        return 0;
    if (sscanf(text, "cuda:%6[0-9]%c", number, &rest) == 1)
        return (int)strtol(number, NULL, 10);
    hp_arg_refuse(device, "choose cpu, cuda, auto, or cuda:N with a number from 'halfpix devices'");
    return CLI_NO_GPU;
}

bool cli_open_device(const hp_arg *device, hp_engine *engine)
{
    static hp_gpu *gpu; /* its owner until the program ends */
    hp_error error;
    int wanted = cli_wanted_gpu(device);
    for (int i = 0, count = wanted == CLI_ANY_GPU ? hp_gpu_count(&error) : 0; i < count && !gpu;
         i++)
        gpu = hp_gpu_open(i, &error);
    if (wanted >= 0 && !(gpu = hp_gpu_open(wanted, &error))) {
        cli_say("--device %s: %s, or use --device cpu", device->text, error.text);
        return false;
    }
    engine->gpu = gpu;
    return true;
}
