/* halfpix devices */

#include "cmd/args/options.h"
#include "cmd/term/messages.h"
#include "cmd/term/streams.h"
#include "core/threads.h"
#include "options/command.h"

static void list_gpus(void)
{
    hp_error error;
    int count = hp_gpu_count(&error);
    if (count == 0)
        cli_printf("cuda: unusable: %s\n", error.text);
    for (int i = 0; i < count; i++) {
        hp_gpu *gpu = hp_gpu_open(i, &error);
        cli_printf("cuda:%d: %s%s\n", i,
                   gpu ? "" : "unusable: ", gpu ? gpu->description : error.text);
        if (gpu)
            gpu->close(gpu);
    }
}

static int run(hp_command *command)
{
    if (command->input_count)
        cli_usage_error("devices takes no argument");
    const hp_kernels *tables[HP_MAX_KERNEL_TABLES], *used = cli_kernels();
    int count = hp_kernels_usable(tables), threads = hp_threads_available();
    cli_printf("cpu: %d thread%s; instruction sets:", threads, threads == 1 ? "" : "s");
    for (int i = 0; i < count; i++)
        cli_printf(" %s", tables[i]->name);
    cli_printf(" (using %s)\n", used->name);
    list_gpus();
    return CLI_OK;
}

const hp_verb cli_devices = {
    .name = "devices",
    .summary = "list what this machine can run on",
    .usage = "",
    .example = "halfpix devices",
    .run = run,
};
