/* halfpix devices, and --device. */
#include "cmd/devices.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cmd/common.h"
#include "cmd/messages.h"
#include "cmd/values.h"
#include "core/threads.h"

enum { NO_GPU = -1, ANY_GPU = -2 };

static int wanted_gpu(const cli_arg *device)
{
    enum { MOST_DIGITS = 6 };
    static const char numbered[] = "cuda:";
    const char *text = device->text;
    if (!text || strcmp(text, "cpu") == 0)
        return NO_GPU;
    if (strcmp(text, "auto") == 0)
        return ANY_GPU;
    if (strcmp(text, "cuda") == 0)
        return 0;
    if (strncmp(text, numbered, strlen(numbered)) == 0) {
        const char *number = text + strlen(numbered);
        size_t digits = strspn(number, "0123456789");
        if (digits > 0 && digits <= MOST_DIGITS && !number[digits])
            return (int)strtol(number, NULL, 10);
    }
    cli_bad_value(device, "choose cpu, cuda, auto, or cuda:N with a number from 'halfpix devices'");
}

bool cli_open_device(const cli_arg *device, hp_engine *engine)
{
    static hp_gpu *gpu; /* its owner until the program ends */
    hp_error error;
    int wanted = wanted_gpu(device);
    if (wanted == ANY_GPU) {
        for (int i = 0, count = hp_gpu_count(&error); i < count && !gpu; i++)
            gpu = hp_gpu_open(i, &error);
    } else if (wanted != NO_GPU) {
        gpu = hp_gpu_open(wanted, &error);
        if (!gpu) {
            cli_say("--device %s: %s, or use --device cpu", device->text, error.text);
            return false;
        }
    }
    engine->gpu = gpu;
    return true;
}

static void list_gpus(void)
{
    hp_error error;
    int count = hp_gpu_count(&error);
    if (count == 0)
        printf("cuda: unusable: %s\n", error.text);
    for (int i = 0; i < count; i++) {
        hp_gpu *gpu = hp_gpu_open(i, &error);
        printf("cuda:%d: %s%s\n", i, gpu ? "" : "unusable: ", gpu ? gpu->description : error.text);
        if (gpu)
            gpu->close(gpu);
    }
}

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
    list_gpus();
    return CLI_OK;
}

const cli_verb cli_devices = {
    .name = "devices",
    .summary = "list what this machine can run on",
    .usage = "",
    .example = "halfpix devices",
    .run = run,
};
