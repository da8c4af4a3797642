#include "cmd/inputs/list.h"

#include <stdlib.h>
#include <string.h>

#include "cmd/args/options.h"
#include "cmd/memory.h"
#include "cmd/term/messages.h"
#include "codecs/table.h"

const hp_codec *cli_input_format(const cli_input *input)
{
    return input->part ? input->part->format : input->tar ? NULL : hp_codec_of_file(input->path);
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
    } else if (!shared[CLI_QUIET].text) {
        cli_say("warning: %s: %s", path, text);
    }
}

int cli_identity_compare(const void *left, const void *right)
{
    const cli_identity *a = left, *b = right;
    if (a->device != b->device)
        return a->device < b->device ? -1 : 1;
    return (a->inode > b->inode) - (a->inode < b->inode);
}

static void find_identities(cli_inputs *inputs)
{
    inputs->identities = cli_reallocate(NULL, inputs->count, sizeof *inputs->identities);
    for (const cli_input *input = inputs->at; input < inputs->at + inputs->count; input++) {
        struct stat status;
        if (input->path && !input->standard_input && stat(input->path, &status) == 0)
            inputs->identities[inputs->identity_count++] =
                (cli_identity){status.st_dev, status.st_ino};
    }
    qsort(inputs->identities, inputs->identity_count, sizeof *inputs->identities,
          cli_identity_compare);
}

bool cli_inputs_include(cli_inputs *inputs, const struct stat *file)
{
    pthread_mutex_lock(&inputs->lock);
    if (!inputs->identities)
        find_identities(inputs);
    pthread_mutex_unlock(&inputs->lock);
    cli_identity wanted = {file->st_dev, file->st_ino};
    return bsearch(&wanted, inputs->identities, inputs->identity_count, sizeof wanted,
                   cli_identity_compare);
}

void cli_inputs_free(cli_inputs *inputs)
{
    hp_input_close(&inputs->pipe);
    free(inputs->at);
    free(inputs->identities);
}
