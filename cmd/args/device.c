#include "cmd/args/device.h"

#include <stdlib.h>
#include <string.h>

#include "cmd/suggest.h"
#include "cmd/term/messages.h"
#include "cmd/values.h"

enum { NO_GPU = -1, ANY_GPU = -2 };

const hp_kernels *cli_kernels(void)
{
    const hp_kernels *tables[HP_MAX_KERNEL_TABLES];
    int count = hp_kernels_usable(tables);
    const char *wanted = getenv("HALFPIX_ISA");
    if (!wanted || !*wanted)
        return tables[count - 1];
    cli_list names = {0};
    for (int i = 0; i < count; i++) {
        if (strcmp(wanted, tables[i]->name) == 0)
            return tables[i];
        cli_list_add(&names, "", tables[i]->name);
    }
    cli_usage_error("HALFPIX_ISA=%s is not one that this processor runs; choose %s", wanted,
                    names.text);
}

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

void cli_check_device(const cli_arg *device)
{
    wanted_gpu(device);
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
