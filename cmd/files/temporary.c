#include "cmd/files/temporary.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include "cmd/files/identity.h"
#include "cmd/memory.h"
#include "cmd/term/messages.h"
#include "core/path.h"
#include "core/threads.h"

/* Global, because a signal handler has nothing else. */
static _Atomic(const char *) living[HP_MAX_THREADS + 8];
static atomic_int changing; /* threads between a change on disk and its entry in `living` */
static atomic_bool ending;

static void begin_change(sigset_t *before)
{
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, before);
    changing++;
    if (ending) {
        changing--;
        for (;;)
            pause();
    }
}

static void end_change(const sigset_t *before)
{
    changing--;
    pthread_sigmask(SIG_SETMASK, before, NULL);
}

void cli_temporary_remove_all(void)
{
    ending = true;
    while (changing)
        continue;
    for (int slot = 0; slot < HP_COUNT(living); slot++)
        if (living[slot])
            unlink(living[slot]);
}

const char *cli_temporary_name(const char *target, hp_arena *arena)
{
    const char *name = hp_path_name(target);
    return cli_text(arena, "%.*s.halfpix-%016" PRIx64 ".tmp", (int)(name - target), target,
                    (uint64_t)XXH3_64bits(name, strlen(name)));
}

/* Whether `path` still names the file once it is locked. Some network file systems have no locks;
 * there, only two processes that write one output at once could tell. */
static bool lock(int fd, const char *path)
{
    flock(fd, LOCK_EX);
    struct stat opened, named;
    return fstat(fd, &opened) == 0 && lstat(path, &named) == 0 && opened.st_ino == named.st_ino;
}

/* Returns false with errno set if a file remains. */
static bool clear(const char *path)
{
    /* NFS locks only what is open for writing, but another user's file may only be readable. */
    int fd = open(path, O_WRONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0 && errno == EACCES)
        fd = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0)
        return errno == ENOENT;
    if (!cli_quiet && flock(fd, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        cli_say("%s: another run is writing this temporary file; waiting for it to finish", path);
    bool cleared = !lock(fd, path) || unlink(path) == 0;
    int cause = errno;
    close(fd);
    errno = cause;
    return cleared;
}

void cli_temporary_clear(const char *target)
{
    hp_arena arena = {0};
    clear(cli_temporary_name(cli_follow_links(target, &arena), &arena));
    hp_arena_free(&arena);
}

bool cli_temporary_create(cli_temporary *temporary, const char *path, mode_t mode, bool *in_the_way)
{
    for (;;) {
        sigset_t before;
        begin_change(&before);
        int fd = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode), cause = errno;
        bool ours = fd >= 0 && lock(fd, path);
        if (ours) {
            int slot = 0;
            for (const char *none = NULL;
                 !atomic_compare_exchange_strong(&living[slot], &none, path); none = NULL)
                slot = (slot + 1) % HP_COUNT(living);
            *temporary = (cli_temporary){path, fd, slot};
        }
        end_change(&before);
        if (ours)
            return true;
        errno = cause;
        *in_the_way = cause == EEXIST;
        if (fd >= 0) /* another process took it for a leftover before it was locked */
            close(fd);
        else if (cause != EEXIST || !clear(path))
            return false;
    }
}

bool cli_temporary_finish(cli_temporary *temporary, const char *target)
{
    /* Closing reports delayed write errors, as on NFS. Closing a copy keeps the lock. */
    bool flushed = target && close(dup(temporary->fd)) == 0;
    sigset_t before;
    begin_change(&before);
    bool renamed = flushed && rename(temporary->path, target) == 0;
    int cause = errno;
    if (!renamed)
        unlink(temporary->path);
    living[temporary->slot] = NULL;
    end_change(&before);
    close(temporary->fd);
    temporary->path = NULL;
    errno = cause;
    return renamed;
}
