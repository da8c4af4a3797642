#include "cmd/args/destination.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "cmd/memory.h"
#include "cmd/term/messages.h"
#include "codecs/tar/tar.h"
#include "core/path.h"
#include "options/values.h"

static void reject_options_not_taken(const hp_arg *shared, const hp_codec *format)
{
    static const struct {
        int option;
        unsigned flag;
    } options[] = {{HP_OPTION_QUALITY, HP_TAKES_QUALITY},
                   {HP_OPTION_CHROMA, HP_TAKES_CHROMA},
                   {HP_OPTION_COMPRESSION, HP_TAKES_COMPRESSION},
                   {HP_OPTION_LOSSLESS, HP_TAKES_LOSSLESS},
                   {HP_OPTION_KEEP_METADATA, HP_TAKES_METADATA}};
    for (int i = 0; i < HP_COUNT(options); i++) {
        const hp_arg *arg = &shared[options[i].option];
        if (!arg->text || format->takes & options[i].flag)
            continue;
        char unless[HP_MESSAGE_BYTES];
        snprintf(unless, sizeof unless, "unless the output is a %s",
                 hp_codecs_taking(options[i].flag).text);
        hp_arg_unused(arg, unless);
    }
    if (shared[HP_OPTION_LOSSLESS].text)
        hp_arg_unused(&shared[HP_OPTION_QUALITY], "with --lossless");
}

static void reject_losses(const hp_arg *shared, const hp_codec *format)
{
    bool deep = hp_arg_choice(&shared[HP_OPTION_DEPTH], 0) == 1;
    if (shared[HP_OPTION_DEPTH].text && !(format->types & HP_LEVEL_TYPES))
        cli_usage_error("%s holds only floats; leave out --depth", format->title);
    if (deep && !hp_codec_stores(format, HP_U16))
        cli_usage_error("--depth 16 is more than %s holds; write a PNG instead", format->title);
    if (!hp_codec_loses(format, &(hp_write_options){.lossless = shared[HP_OPTION_LOSSLESS].text}))
        return;
    if (shared[HP_OPTION_INDEXED].text)
        cli_usage_error("%s would blur the labels of --indexed; write a PNG instead",
                        format->title);
    if (shared[HP_OPTION_KEEP_TYPE].text)
        cli_usage_error("%s would change the values that --keep-type keeps; write PNG or .npy",
                        format->title);
}

static void reject_unused_options(const hp_arg *shared, const hp_codec *format)
{
    if (!format)
        return;
    reject_losses(shared, format);
    reject_options_not_taken(shared, format);
    if (format->image) {
        const char *unless = "unless the output is .npy, safetensors or raw";
        hp_arg_unused(&shared[HP_OPTION_LAYOUT], unless);
        hp_arg_unused(&shared[HP_OPTION_BATCH_AXIS], unless);
        hp_arg_unused(&shared[HP_OPTION_SQUEEZE], unless);
    }
}

static void reject_writing_beside_stats(const hp_arg *shared)
{
    /* clang-format off */
    static const int writing[] = {
        CLI_OUTPUT_PATH, CLI_FORMAT, HP_OPTION_QUALITY, HP_OPTION_CHROMA, HP_OPTION_COMPRESSION,
        HP_OPTION_LOSSLESS, HP_OPTION_KEEP_METADATA, HP_OPTION_LAYOUT, HP_OPTION_BATCH_AXIS,
        HP_OPTION_SQUEEZE, CLI_SKIP_EXISTING, CLI_DRY_RUN, CLI_FORCE, CLI_STACK, CLI_SPLIT, CLI_CHECK};
    /* clang-format on */
    for (int i = 0; i < HP_COUNT(writing); i++)
        hp_arg_unused(&shared[writing[i]], "with --stats, which writes no result");
}

/* The format that the extension of `path` names, or NULL if that is none that is written. */
static const hp_codec *format_of_name(const char *path)
{
    const hp_codec *format = hp_codec_of_extension(path);
    return format && format->types ? format : NULL;
}

static bool makes_tensor(const hp_command *command)
{
    const hp_arg *shared = command->shared;
    return command->makes_tensor || shared[HP_OPTION_DTYPE].text || shared[CLI_STACK].text;
}

/* Whether the result is bf16, unless an image holds it. */
static bool ends_in_bf16(const hp_command *command)
{
    return command->clauses[command->clause_count - 1].verb->makes_bf16 &&
           !command->shared[HP_OPTION_DEPTH].text;
}

cli_destination cli_destination_of(const hp_command *command)
{
    const hp_arg *shared = command->shared;
    const char *path = shared[CLI_OUTPUT_PATH].text;
    if (shared[CLI_STATS].text)
        reject_writing_beside_stats(shared);
    if (!shared[CLI_FORCE].text)
        hp_arg_unused(&shared[CLI_DROP_EXTRAS], "without --force");
    cli_destination destination = {CLI_TO_FILE, path, hp_codec_named(shared[CLI_FORMAT].text)};
    if (path ? !*path
             : !shared[CLI_BENCH].text && !shared[CLI_CHECK].text && !shared[CLI_STATS].text)
        cli_usage_error("no output; add -o FILE, -o DIRECTORY/, or -o - for standard output");

    struct stat status;
    bool exists = path && stat(path, &status) == 0;
    if (!path)
        destination.kind = CLI_TO_NOWHERE;
    else if (cli_is_dash(path) || strcmp(path, "/dev/stdout") == 0)
        destination.kind = CLI_TO_STREAM;
    else if (path[strlen(path) - 1] == '/' || (exists && S_ISDIR(status.st_mode)))
        destination.kind = CLI_TO_DIRECTORY;
    else if (!destination.format)
        destination.format = format_of_name(path);

    destination.tar =
        destination.kind == CLI_TO_FILE && hp_tar_has_extension(path) && !shared[CLI_STACK].text;
    if (!destination.format && destination.kind == CLI_TO_FILE && !destination.tar) {
        if (!exists || S_ISREG(status.st_mode))
            cli_usage_error("%s: the name tells no format%s; end it in %s, add "
                            "-f FORMAT, or end it in / for a directory",
                            path, hp_codec_of_extension(path) ? " that can be written" : "",
                            hp_codecs_written_extensions().text);
        destination.kind = CLI_TO_STREAM;
    }
    bool unwritten = !path && (shared[CLI_BENCH].text || shared[CLI_STATS].text);
    if (!destination.format && (unwritten || makes_tensor(command)))
        destination.format = !path && ends_in_bf16(command) ? &hp_raw_codec : &hp_npy_codec;
    const hp_codec *format = destination.format;
    if (ends_in_bf16(command) && format && !format->image && !hp_codec_stores(format, HP_BF16))
        cli_usage_error("%s has no bf16; write safetensors or raw, by the output's name or with -f",
                        format->title);
    if (!destination.format && destination.kind == CLI_TO_STREAM) {
        hp_arg_unused(&shared[HP_OPTION_QUALITY], "on a pipe without -f jpeg, webp or avif");
        hp_arg_unused(&shared[HP_OPTION_CHROMA], "on a pipe without -f jpeg");
        hp_arg_unused(&shared[HP_OPTION_LOSSLESS], "on a pipe without -f webp or -f avif");
    }
    reject_unused_options(shared, destination.format);
    return destination;
}

const hp_codec *cli_output_format(const cli_destination *destination, const hp_codec *input)
{
    if (destination->format || !input)
        return destination->format;
    return hp_codec_for_result(input, destination->kind == CLI_TO_STREAM);
}

const char *cli_result_name(const cli_destination *destination, const char *name,
                            const hp_codec *input, hp_arena *arena)
{
    const hp_codec *format = cli_output_format(destination, input);
    if (format == input)
        return name;
    return cli_text(arena, "%.*s%s", (int)(hp_path_extension(name) - name), name,
                    format->extensions[0]);
}

const char *cli_output_path(const cli_destination *destination, const cli_input *input,
                            const hp_codec *format, hp_arena *arena)
{
    const char *directory = destination->path;
    if (destination->kind != CLI_TO_DIRECTORY)
        return directory;
    const char *name =
        input->tar ? input->name : cli_result_name(destination, input->name, format, arena);
    const char *slash = directory[strlen(directory) - 1] == '/' ? "" : "/";
    return cli_text(arena, "%s%s%s", directory, slash, name);
}
