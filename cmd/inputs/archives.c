#include "cmd/inputs/archives.h"

#include "codecs/table.h"
#include "codecs/tar/tar.h"

bool cli_is_tar(const char *path)
{
    if (hp_codec_of_extension(path))
        return false;
    bool named = hp_tar_has_extension(path);
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return named;
    hp_input file;
    hp_error unused;
    bool is = hp_input_open(&file, (hp_source){.path = path}, &unused)
                  ? hp_tar_recognize(&file, named)
                  : named;
    hp_input_close(&file);
    return is;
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
    input->tar = hp_tar_recognize(&inputs->pipe, false);
    if (!inputs->pipe.regular)
        input->started = &inputs->pipe;
}
