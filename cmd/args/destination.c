#include "cmd/args/destination.h"

#include <string.h>
#include <sys/stat.h>

#include "cmd/args/common.h"
#include "cmd/term/messages.h"
#include "cmd/values.h"

static void reject_unused_options(const cli_arg *common, hp_format format)
{
    if (format == HP_FORMAT_NONE)
        return;
    if (format != HP_FORMAT_JPEG) {
        cli_reject(&common[CLI_QUALITY], "unless the output is a JPEG");
        cli_reject(&common[CLI_CHROMA], "unless the output is a JPEG");
    } else if (cli_choice(&common[CLI_DEPTH], 0) == 1) {
        cli_usage_error("--depth 16 is more than JPEG holds; write a PNG instead");
    } else if (common[CLI_INDEXED].text) {
        cli_usage_error("JPEG would blur the labels of --indexed; write a PNG instead");
    } else if (common[CLI_KEEP_TYPE].text) {
        cli_usage_error("JPEG would change the values that --keep-type keeps; write PNG or .npy");
    }
    if (format != HP_FORMAT_PNG)
        cli_reject(&common[CLI_COMPRESSION], "unless the output is a PNG");
    if (hp_format_is_image(format)) {
        cli_reject(&common[CLI_LAYOUT], "unless the output is .npy or raw");
        cli_reject(&common[CLI_BATCH_AXIS], "unless the output is .npy");
        cli_reject(&common[CLI_SQUEEZE], "unless the output is .npy");
    } else {
        cli_reject(&common[CLI_KEEP_METADATA], "unless the output is an image");
    }
}

static bool makes_tensor(const cli_command *command)
{
    bool tensor = command->common[CLI_DTYPE].text || command->common[CLI_STACK].text;
    for (int i = 0; i < command->clause_count; i++)
        tensor |= command->clauses[i].verb->makes_tensor;
    return tensor;
}

cli_destination cli_destination_of(const cli_command *command)
{
    const cli_arg *common = command->common;
    const char *path = common[CLI_OUTPUT_PATH].text;
    cli_destination destination = {CLI_TO_FILE, path,
                                   cli_choice(&common[CLI_FORMAT], HP_FORMAT_NONE)};
    if (path ? !*path : !common[CLI_BENCH].text && !common[CLI_CHECK].text)
        cli_usage_error("no output; add -o FILE, -o DIRECTORY/, or -o - for standard output");

    struct stat status;
    bool exists = path && stat(path, &status) == 0;
    if (!path)
        destination.kind = CLI_TO_NOWHERE;
    else if (strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0)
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
        ((common[CLI_BENCH].text && !path) || makes_tensor(command)))
        destination.format = HP_FORMAT_NPY;
    if (destination.format == HP_FORMAT_NONE && destination.kind == CLI_TO_STREAM) {
        cli_reject(&common[CLI_QUALITY], "on a pipe without -f jpeg");
        cli_reject(&common[CLI_CHROMA], "on a pipe without -f jpeg");
    }
    reject_unused_options(common, destination.format);
    return destination;
}

hp_format cli_output_format(const cli_destination *destination, hp_format input)
{
    if (destination->format != HP_FORMAT_NONE)
        return destination->format;
    return destination->kind == CLI_TO_STREAM && input == HP_FORMAT_JPEG ? HP_FORMAT_PNG : input;
}

const char *cli_output_path(const cli_destination *destination, const char *name, hp_format input,
                            hp_arena *arena, hp_error *error)
{
    const char *directory = destination->path;
    if (destination->kind != CLI_TO_DIRECTORY)
        return directory;
    hp_format format = cli_output_format(destination, input);
    bool changes = format != input;
    int kept = (int)(changes ? (size_t)(hp_path_extension(name) - name) : strlen(name));
    return hp_arena_print(arena, error, "%s%s%.*s%s", directory,
                          directory[strlen(directory) - 1] == '/' ? "" : "/", kept, name,
                          changes ? hp_format_extension(format) : "");
}
