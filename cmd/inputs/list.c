#include "cmd/inputs/list.h"

#include <stdlib.h>
#include <string.h>

#include "cmd/memory.h"
#include "cmd/term/messages.h"
#include "codecs/table.h"
#include "core/path.h"

const hp_codec *cli_input_format(const cli_input *input)
{
    return input->part ? input->part->format : input->tar ? NULL : hp_codec_of_file(input->path);
}

const char *cli_plain_name(const char *name)
{
    while (strncmp(name, "./", 2) == 0 && name[2])
        name += 1 + strspn(name + 1, "/");
    return name;
}

cli_key cli_sample_of(const char *name)
{
    name = cli_plain_name(name);
    const char *last = hp_path_name(name);
    return cli_key_of(name, last - name + strcspn(last, "."));
}

void cli_inputs_add(cli_inputs *inputs, cli_input input)
{
    inputs->at = cli_make_room(inputs->at, inputs->count, &inputs->room, sizeof *inputs->at);
    inputs->at[inputs->count++] = input;
}

void cli_inputs_warn(cli_inputs *inputs, const hp_arg *shared, const char *path, const char *text)
{
    if (shared[HP_OPTION_STRICT].text) {
        cli_say("%s: %s (an error under --strict)", path, text);
        inputs->failures++;
    } else {
        cli_warn(path, text);
    }
}

void cli_inputs_free(cli_inputs *inputs)
{
    hp_input_close(&inputs->pipe);
    free(inputs->at);
}
