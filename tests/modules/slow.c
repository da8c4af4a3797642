/* A module that says when it has begun to load, and then takes a while to become ready. */
#include <signal.h>
#include <unistd.h>

#include "codecs/module.h"

static bool ready;
HP_MODULE(&ready);

__attribute__((constructor)) static void get_ready(void)
{
    kill(getpid(), SIGUSR1);
    usleep(200 * 1000);
    ready = true;
}
