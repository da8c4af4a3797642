#include "cmd/args/device.h"

#include <stdlib.h>
#include <string.h>

#include "cmd/term/messages.h"
#include "options/values.h"

enum { NO_GPU = -1, ANY_GPU = -2 };

const hp_kernels *cli_kernels(void)
{
    hp_error error;
    const hp_kernels *kernels = hp_engine_choose_kernels(&error);
    if (!kernels)
        cli_usage_error("%s", error.text);
    return kernels;
}

static int wanted_gpu(const hp_arg *device)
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
    hp_arg_refuse(device, "choose cpu, cuda, auto, or cuda:N with a number from 'halfpix devices'");
    return NO_GPU;
}

void cli_check_device(const hp_arg *device)
{
    wanted_gpu(device);
}

bool cli_open_device(const hp_arg *device, hp_engine *engine)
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
