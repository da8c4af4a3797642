#include "cmd/batch/checks.h"

#include <string.h>
#include <unistd.h>

#include "cmd/args/options.h"
#include "cmd/files/identity.h"
#include "cmd/term/messages.h"
#include "codecs/table.h"
#include "options/values.h"

static void check_stack(const hp_arg *shared, const cli_destination *destination)
{
    if (destination->kind == CLI_TO_DIRECTORY && !shared[CLI_CHECK].text)
        cli_usage_error("%s: --stack makes one file; give -o its name, such as all.npy",
                        destination->path);
    if (destination->format && destination->format->image)
        cli_usage_error(
            "--stack makes an array, which %s cannot hold; write .npy, safetensors or raw",
            destination->format->title);
    hp_arg_unused(&shared[HP_OPTION_BATCH_AXIS], "with --stack, which adds that axis anyway");
}

static void check_manifest(const char *manifest, const char *output)
{
    if (output && strcmp(output, "/dev/null") != 0 &&
        (cli_same_key(cli_place(manifest), cli_place(output)) ||
         (cli_is_standard_output(manifest) && cli_is_standard_output(output))))
        cli_usage_error("%s: -o and --manifest name the same file; give each its own", manifest);
}

static void check_parts(const hp_arg *shared, const cli_destination *destination)
{
    const char *path = destination->path;
    if (shared[CLI_STACK].text)
        hp_arg_unused(&shared[CLI_SPLIT], "with --stack, which makes one file");
    if (shared[CLI_FRAMES].text)
        hp_arg_unused(&shared[HP_OPTION_VOLUME], "with --frames, which takes each page alone");
    if (shared[CLI_CHECK].text || shared[CLI_STACK].text || !path)
        return;
    if (shared[CLI_SPLIT].text && destination->kind != CLI_TO_DIRECTORY)
        cli_usage_error("%s: --split makes many files; end -o in / for a directory",
                        cli_output_name(destination->path));
    struct stat status;
    if (shared[CLI_FRAMES].text && destination->kind == CLI_TO_FILE &&
        (stat(path, &status) != 0 || S_ISREG(status.st_mode)))
        cli_usage_error("%s: --frames makes many pictures; end -o in / for a directory, write them "
                        "in a row with -o -, or add --stack for one array",
                        path);
}

void cli_batch_check_options(const hp_command *command, const cli_destination *destination)
{
    static const int writing[] = {CLI_SKIP_EXISTING, CLI_DRY_RUN, CLI_MANIFEST, CLI_FORCE};
    static const int files[] = {CLI_MANIFEST, CLI_CHECK};
    const hp_arg *shared = command->shared;
    for (int i = 0; shared[CLI_BENCH].text && i < CLI_SHARED_COUNT; i++)
        if (shared[i].option->groups & HP_FOR_BATCH)
            hp_arg_unused(&shared[i], "with --bench, which times one file");
    for (int i = 0; shared[CLI_CHECK].text && i < HP_COUNT(writing); i++)
        hp_arg_unused(&shared[writing[i]], "with --check, which writes nothing");
    cli_check_listing(command);
    if (destination->kind == CLI_TO_STREAM)
        hp_arg_unused(&shared[CLI_SKIP_EXISTING], "on a pipe");
    for (int i = 0; i < HP_COUNT(files); i++)
        if (shared[files[i]].text)
            hp_arg_file(&shared[files[i]]);
    if (destination->tar)
        hp_arg_unused(&shared[CLI_BENCH], "on a tar archive");
    if (shared[CLI_STATS].text && cli_is_dash(shared[CLI_MANIFEST].text))
        cli_usage_error("--stats prints on standard output; give --manifest a file");
    check_parts(shared, destination);
    if (shared[CLI_STACK].text)
        check_stack(shared, destination);
    else
        hp_arg_unused(&shared[CLI_SKIP_FAILED], "without --stack");
    if (shared[CLI_MANIFEST].text)
        check_manifest(shared[CLI_MANIFEST].text, destination->path);
}

static _Noreturn void refuse_shared_output(const cli_batch *batch)
{
    /* The likelier fault is then a stray word, as in --mean 0.5 0.5 0.5. */
    const cli_inputs *inputs = batch->inputs;
    for (int64_t i = 0; i < inputs->count && !cli_batch_has(batch, CLI_FILES_FROM); i++)
        if (!inputs->at[i].standard_input && access(inputs->at[i].path, F_OK) != 0)
            cli_usage_error(
                "%s: several inputs cannot share one output, and '%s' is taken for one, "
                "though there is no such file; remove it, or end -o in / for a directory",
                batch->destination.path, inputs->at[i].path);
    cli_usage_error("%s: several inputs cannot share one output; end -o in / for a directory or in "
                    ".tar for an archive, or add --stack for one array",
                    cli_output_name(batch->destination.path));
}

static void check_archive(const cli_batch *batch, const char *name)
{
    static const int apart[] = {CLI_FRAMES, CLI_SPLIT, CLI_BENCH};
    const cli_destination *to = &batch->destination;
    for (int i = 0; i < HP_COUNT(apart); i++)
        if (cli_batch_has(batch, apart[i]))
            cli_usage_error(
                "%s: --%s does not take a tar archive; unpack the archive, or leave the option out",
                name, batch->command->shared[apart[i]].option->name);
    if (to->kind == CLI_TO_FILE && hp_codec_of_extension(to->path) &&
        !cli_batch_has(batch, CLI_STACK) && !cli_batch_has(batch, CLI_CHECK))
        cli_usage_error("%s: the result of %s is a tar archive; end -o in .tar or /, or add "
                        "--stack for one array",
                        to->path, name);
}

void cli_batch_check_inputs(const cli_batch *batch)
{
    const hp_arg *shared = batch->command->shared;
    const cli_inputs *inputs = batch->inputs;
    const cli_destination *to = &batch->destination;
    bool to_directory = to->kind == CLI_TO_DIRECTORY, frames = shared[CLI_FRAMES].text;
    if (inputs->several && shared[CLI_BENCH].text)
        cli_usage_error("--bench times one file; name just one");
    bool shareable = shared[CLI_STACK].text || shared[CLI_CHECK].text || shared[CLI_STATS].text ||
                     to->tar || (frames && cli_is_dash(to->path));
    if (inputs->several && !to_directory && !shareable)
        refuse_shared_output(batch);
    for (const cli_input *input = inputs->at; input < inputs->at + inputs->count; input++) {
        /* A dry run does not look whether a pipe is an archive. */
        bool needs_name = to_directory ? !frames && !shared[CLI_SPLIT].text
                                       : to->tar && !input->tar && !shared[CLI_DRY_RUN].text;
        if (input->standard_input && needs_name && !shared[CLI_CHECK].text)
            cli_usage_error("standard input has no name to give its output; give -o %s",
                            to_directory ? "a file" : "another file, unless it is a tar archive");
        if (input->tar)
            check_archive(batch, cli_input_name(input->path));
    }
}
