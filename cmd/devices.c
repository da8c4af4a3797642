/* halfpix devices */
#include <stdio.h>

#include "cmd/common.h"
#include "cmd/messages.h"
#include "core/threads.h"

static int run(cli_command *command)
{
    if (command->input_count)
        cli_usage_error("devices takes no argument");
    const hp_kernels *tables[HP_MAX_KERNEL_TABLES], *used = cli_kernels();
    int count = hp_kernels_usable(tables), threads = hp_threads_available();
    printf("cpu: %d thread%s; instruction sets:", threads, threads == 1 ? "" : "s");
    for (int i = 0; i < count; i++)
        printf(" %s", tables[i]->name);
    printf(" (using %s)\n", used->name);
    return CLI_OK;
}

const cli_verb cli_devices = {
    .name = "devices",
    .summary = "list what this machine can run on",
    .usage = "",
    .example = "halfpix devices",
    .run = run,
};
