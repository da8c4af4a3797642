#include "cmd/inputs/archives.h"

#include "cmd/memory.h"
#include "codecs/table.h"
#include "codecs/tar/tar.h"

static void recognize(cli_input *input, hp_input *opened)
{
    hp_error error;
    if (!hp_tar_recognize(opened, input->tar, &input->tar, &error))
        input->fault = cli_keep_text("%s", error.text);
}

cli_input cli_input_at(const char *path)
{
    cli_input input = {.path = path, .tar = hp_tar_has_extension(path)};
    struct stat status;
    if (hp_codec_of_extension(path) || stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return input;
    hp_input file;
    hp_error unused; /* the input's own turn will meet it again */
    if (hp_input_open(&file, (hp_source){.path = path}, &unused))
        recognize(&input, &file);
    hp_input_close(&file);
    return input;
}

void cli_inputs_look_into_pipe(cli_inputs *inputs)
{
    cli_input *input = inputs->at;
    struct stat status;
    if (inputs->count != 1 || !input->path || input->tar || hp_codec_of_extension(input->path) ||
        !(input->standard_input || (stat(input->path, &status) == 0 && S_ISFIFO(status.st_mode))))
        return;
    hp_error unused; /* the input's own turn will meet it again */
    if (!hp_input_open(&inputs->pipe, cli_input_source(input), &unused))
        return;
    recognize(input, &inputs->pipe);
    if (!inputs->pipe.regular)
        input->started = &inputs->pipe;
}
