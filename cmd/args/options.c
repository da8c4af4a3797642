#include "cmd/args/options.h"

#include "cmd/args/device.h"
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
    static const int lists[] = {CLI_FILES_FROM, CLI_CHECK};
    int piped = others;
    for (int i = 0; i < command->input_count; i++)
        piped += hp_source_named(command->inputs[i]).standard_input;
    for (int i = 0; i < HP_COUNT(lists); i++)
        piped += hp_source_named(command->shared[lists[i]].text).standard_input;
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
