/* Only the driver can do this. It is not linked, so that all runs where there is none. */
#include "cuda/current.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stddef.h>

static int (*get_context)(void **context);
static int (*set_context)(void *context);

static void load_driver(void)
{
    void *driver = dlopen("libcuda.so.1", RTLD_NOW);
    if (!driver)
        return;
    get_context = (int (*)(void **))dlsym(driver, "cuCtxGetCurrent");
    set_context = (int (*)(void *))dlsym(driver, "cuCtxSetCurrent");
}

void *hp_current_save(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_driver);
    void *context = NULL;
    return get_context && get_context(&context) == 0 ? context : NULL;
}

void hp_current_restore(void *saved)
{
    if (set_context)
        set_context(saved);
}
