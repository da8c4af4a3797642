#include "codecs/module.h"

#include <dlfcn.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

/* From the folder of the program or library to those that may hold the modules' folder. A RUNPATH
 * would do this too, but would slow every start with a search for each library that is linked. */
static const char *const search_path[] = {".", "../lib", ("../lib/" HP_MULTIARCH), "../lib64"};

/* Sets `folder` to that of the program or library that holds this code. */
static bool find_own_folder(char folder[PATH_MAX])
{
    Dl_info own, program;
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel gives this address as a number */
    if (!dladdr(search_path, &own) || !dladdr((void *)getauxval(AT_PHDR), &program))
        return false;
    /* For a program, dladdr has only the name that it was started by. */
    if (!realpath(own.dli_fbase == program.dli_fbase ? "/proc/self/exe" : own.dli_fname, folder))
        return false;
    *strrchr(folder, '/') = '\0';
    return true;
}

/* Sets `installed` if the file is on the `search_path`, even if it cannot be loaded. */
static void *open_module(const char *name, bool *installed)
{
    enum { FLAGS = RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE };
    char folder[PATH_MAX], path[PATH_MAX + 128];
    /* Anyone may link a set-user-ID program into a folder of their own. */
    bool has_folder = !getauxval(AT_SECURE) && find_own_folder(folder);
    for (int i = 0; has_folder && i < HP_COUNT(search_path); i++) {
        snprintf(path, sizeof path, "%s/%s/halfpix-" HP_VERSION "/halfpix-%s.so", folder,
                 search_path[i], name);
        *installed = access(path, F_OK) == 0;
        if (*installed)
            return dlopen(path, FLAGS);
    }
    snprintf(path, sizeof path, "halfpix-%s.so", name);
    return dlopen(path, FLAGS);
}

static const void *load(const char *name, const char *purpose, hp_error *error)
{
    bool installed = false;
    void *handle = open_module(name, &installed);
    if (!handle) {
        hp_error_set(error, NULL, "%s needs a module that cannot be loaded (%.250s); %s", purpose,
                     dlerror(),
                     installed ? "it is installed, so install the system's package of the library "
                                 "that this names, or raise any limit on memory or open files"
                               : "install the package halfpix-modules, or build halfpix again with "
                                 "the library that make says is missing");
        return NULL;
    }
    const hp_module *module = dlsym(handle, "halfpix_module");
    dlclose(handle);
    if (module && strcmp(module->version, HP_VERSION) == 0 && module->layout == HP_MODULE_LAYOUT)
        return module->functions;
    hp_error_set(error, NULL,
                 "%s needs the module halfpix-%s.so, which is from another build than this "
                 "halfpix " HP_VERSION
                 "; install the package halfpix-modules again, or halfpix with make install or pip",
                 purpose, name);
    return NULL;
}

/* fork waits for this, or a child forked during dlopen would get a half-loaded module. */
static pthread_mutex_t loading = PTHREAD_MUTEX_INITIALIZER;

static void lock(void)
{
    pthread_mutex_lock(&loading);
}

static void unlock(void)
{
    pthread_mutex_unlock(&loading);
}

/* This runs at start-up. On first use it would be too late for a fork that has already begun. */
__attribute__((constructor)) static void guard_against_forks(void)
{
    pthread_atfork(lock, unlock, unlock);
}

const void *hp_module_load(const char *name, const char *purpose, hp_error *error)
{
    lock();
    const void *functions = load(name, purpose, error);
    unlock();
    return functions;
}
