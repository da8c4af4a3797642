#include "cmd/args/destination.h"

#include <string.h>
#include <sys/stat.h>

#include "cmd/args/options.h"
#include "cmd/term/messages.h"
#include "core/path.h"
#include "options/values.h"

static void reject_unused_options(const hp_arg *shared, hp_format format)
{
    if (format == HP_FORMAT_NONE)
        return;
    if (format != HP_FORMAT_JPEG) {
        hp_arg_unused(&shared[CLI_QUALITY], "unless the output is a JPEG");
        hp_arg_unused(&shared[CLI_CHROMA], "unless the output is a JPEG");
    } else if (hp_arg_choice(&shared[HP_OPTION_DEPTH], 0) == 1) {
        cli_usage_error("--depth 16 is more than JPEG holds; write a PNG instead");
    } else if (shared[HP_OPTION_INDEXED].text) {
        cli_usage_error("JPEG would blur the labels of --indexed; write a PNG instead");
    } else if (shared[HP_OPTION_KEEP_TYPE].text) {
        cli_usage_error("JPEG would change the values that --keep-type keeps; write PNG or .npy");
    }
    if (format != HP_FORMAT_PNG)
        hp_arg_unused(&shared[CLI_COMPRESSION], "unless the output is a PNG");
    if (hp_format_is_image(format)) {
        hp_arg_unused(&shared[HP_OPTION_LAYOUT], "unless the output is .npy or raw");
        hp_arg_unused(&shared[HP_OPTION_BATCH_AXIS], "unless the output is .npy");
        hp_arg_unused(&shared[HP_OPTION_SQUEEZE], "unless the output is .npy");
    } else {
        hp_arg_unused(&shared[CLI_KEEP_METADATA], "unless the output is an image");
    }
}

static bool makes_tensor(const hp_command *command)
{
    const hp_arg *shared = command->shared;
    return command->makes_tensor || shared[HP_OPTION_DTYPE].text || shared[CLI_STACK].text;
}

cli_destination cli_destination_of(const hp_command *command)
{
    const hp_arg *shared = command->shared;
    const char *path = shared[CLI_OUTPUT_PATH].text;
    cli_destination destination = {CLI_TO_FILE, cli_target_named(path),
                                   hp_arg_choice(&shared[CLI_FORMAT], HP_FORMAT_NONE)};
    if (path ? !*path : !shared[CLI_BENCH].text && !shared[CLI_CHECK].text)
        cli_usage_error("no output; add -o FILE, -o DIRECTORY/, or -o - for standard output");

    struct stat status;
    bool exists = path && stat(path, &status) == 0;
    if (!path)
        destination.kind = CLI_TO_NOWHERE;
    else if (destination.target.standard_output || strcmp(path, "/dev/stdout") == 0)
        destination.kind = CLI_TO_STREAM;
    else if (path[strlen(path) - 1] == '/' || (exists && S_ISDIR(status.st_mode)))
        destination.kind = CLI_TO_DIRECTORY;
    else if (destination.format == HP_FORMAT_NONE)
        destination.format = hp_format_of_path(path);

    if (destination.format == HP_FORMAT_NONE && destination.kind == CLI_TO_FILE) {
        if (!exists || S_ISREG(status.st_mode))
            cli_usage_error("%s: the name tells no format; end it in .png, .jpg, .npy or .bin, add "
                            "-f FORMAT, or end it in / for a directory",
                            path);
        destination.kind = CLI_TO_STREAM;
    }
    if (destination.format == HP_FORMAT_NONE &&
        ((shared[CLI_BENCH].text && !path) || makes_tensor(command)))
        destination.format = HP_FORMAT_NPY;
    if (destination.format == HP_FORMAT_NONE && destination.kind == CLI_TO_STREAM) {
        hp_arg_unused(&shared[CLI_QUALITY], "on a pipe without -f jpeg");
        hp_arg_unused(&shared[CLI_CHROMA], "on a pipe without -f jpeg");
    }
    reject_unused_options(shared, destination.format);
    return destination;
}

hp_format cli_output_format(const cli_destination *destination, hp_format input)
{
    if (destination->format != HP_FORMAT_NONE)
        return destination->format;
    return destination->kind == CLI_TO_STREAM && input == HP_FORMAT_JPEG ? HP_FORMAT_PNG : input;
}

cli_target cli_output_target(const cli_destination *destination, const char *name, hp_format input,
                             hp_arena *arena, hp_error *error)
{
    const char *directory = destination->target.path;
    if (destination->kind != CLI_TO_DIRECTORY)
        return destination->target;
    hp_format format = cli_output_format(destination, input);
    bool changes = format != input;
    int kept = (int)(changes ? (size_t)(hp_path_extension(name) - name) : strlen(name));
    const char *path = hp_arena_print(arena, error, "%s%s%.*s%s", directory,
                                      directory[strlen(directory) - 1] == '/' ? "" : "/", kept,
                                      name, changes ? hp_format_extension(format) : "");
    return (cli_target){.path = path};
}
