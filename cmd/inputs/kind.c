#include "cmd/inputs/kind.h"

#include "cmd/memory.h"
#include "codecs/foreign.h"
#include "codecs/table.h"
#include "codecs/tar/tar.h"

static const hp_codec *format_of_name(const char *name)
{
    const hp_codec *format = hp_codec_of_extension(name);
    return format && !format->bare ? format : NULL;
}

cli_kind cli_kind_of(const char *name, hp_input *file, hp_error *error)
{
    const cli_kind faulty = {.picture = true, .faulty = true};
    uint8_t head[HP_FOREIGN_HEAD_BYTES];
    int64_t bytes = hp_input_read(file, 0, head, sizeof head, error);
    if (bytes < 0)
        return faulty;
    const hp_codec *named = format_of_name(name);
    const hp_codec *seen = hp_codec_of_head(head, hp_min(bytes, HP_SIGNATURE_BYTES), error);
    seen = seen && seen->variant ? seen->variant(file) : seen;
    if (named)
        return (cli_kind){seen ? seen : named, .picture = named->image || (seen && seen->image)};
    /* Most cameras' raw files are TIFFs whose first page is a small preview. */
    const char *foreign =
        !seen || seen == &hp_tiff_codec ? hp_foreign_picture(name, head, bytes) : NULL;
    if (foreign) {
        hp_error_set(error, NULL, "the file is %s", foreign);
        return faulty;
    }
    bool sure = seen && hp_signature_outweighs_name(&seen->signatures[0], name);
    return sure ? (cli_kind){seen, .picture = seen->image} : (cli_kind){0};
}

static void recognize(cli_input *input, hp_input *opened)
{
    hp_error error;
    if (!hp_tar_recognize(opened, input->tar, &input->tar, &error))
        input->fault = cli_keep_text("%s", error.text);
}

cli_input cli_input_at(const char *path)
{
    const hp_codec *named = format_of_name(path);
    if (named)
        return (cli_input){path, .holds = named->image ? CLI_PICTURE : CLI_ARRAY};
    cli_input input = {path, .tar = hp_tar_has_extension(path)};
    hp_input file = {.fd = -1};
    hp_error error; /* a failure to open is reported later, when the input is worked on */
    bool opened =
        cli_stamp_of(path).known && hp_input_open(&file, (hp_source){.path = path}, &error);
    if (opened)
        recognize(&input, &file);
    if (!input.tar) {
        cli_kind kind = opened ? cli_kind_of(path, &file, &error) : (cli_kind){0};
        input.holds = kind.picture ? CLI_PICTURE : kind.format ? CLI_ARRAY : CLI_OTHER;
        if (kind.faulty)
            input.fault = cli_keep_text("%s", error.text);
    }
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
    hp_error unused; /* it is reported later, when the input is worked on */
    if (!hp_input_open(&inputs->pipe, cli_input_source(input), &unused))
        return;
    recognize(input, &inputs->pipe);
    if (!inputs->pipe.regular)
        input->started = &inputs->pipe;
}
