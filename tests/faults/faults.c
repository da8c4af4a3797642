/* Linked into halfpix, fails one call: with FAIL_ALLOCATION=N the Nth allocation, the libraries'
 * too, and likewise FAIL_READ and FAIL_WRITE, where a rename counts as a write. When that happens
 * it says "fault injected" on standard error. Reads and writes are also cut short, as a pipe or a
 * network file system may do. */
#include <errno.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <unistd.h>

enum { SHORT_BYTES = 50001 };

/* The loader allocates before ASan is ready for checked code. */
#define UNCHECKED __attribute__((no_sanitize("address", "undefined")))

#ifdef __SANITIZE_ADDRESS__
#define NEXT(name) __interceptor_##name
#else
#define NEXT(name) __libc_##name
#endif

/* NOLINTBEGIN(bugprone-reserved-identifier,readability-inconsistent-declaration-parameter-name) */
void *NEXT(malloc)(size_t bytes);
void *NEXT(calloc)(size_t count, size_t bytes);
void *NEXT(realloc)(void *memory, size_t bytes);
void *NEXT(memalign)(size_t alignment, size_t bytes);
ssize_t __real_read(int, void *, size_t), __wrap_read(int, void *, size_t);
ssize_t __real_write(int, const void *, size_t), __wrap_write(int, const void *, size_t);
ssize_t __real_pread64(int, void *, size_t, off_t), __wrap_pread64(int, void *, size_t, off_t);
ssize_t __real_pwrite64(int, const void *, size_t, off_t);
ssize_t __wrap_pwrite64(int, const void *, size_t, off_t);
int __real_rename(const char *, const char *), __wrap_rename(const char *, const char *);

static atomic_long reads_left, writes_left;
/* Only the first thread's count: ASan itself allocates as another starts, and may not fail. */
static _Thread_local atomic_long allocations_left;

static long wanted(const char *variable)
{
    const char *text = getenv(variable);
    return text ? strtol(text, NULL, 10) : 0;
}

__attribute__((constructor)) static void arm(void)
{
    allocations_left = wanted("FAIL_ALLOCATION");
    reads_left = wanted("FAIL_READ");
    writes_left = wanted("FAIL_WRITE");
}

UNCHECKED static bool fails(atomic_long *left, int cause)
{
    static const char note[] = "fault injected\n";
    if (atomic_fetch_sub(left, 1) != 1)
        return false;
    __real_write(STDERR_FILENO, note, sizeof note - 1);
    errno = cause;
    return true;
}

UNCHECKED void *malloc(size_t bytes)
{
    return fails(&allocations_left, ENOMEM) ? NULL : NEXT(malloc)(bytes);
}

UNCHECKED void *calloc(size_t count, size_t bytes)
{
    return fails(&allocations_left, ENOMEM) ? NULL : NEXT(calloc)(count, bytes);
}

UNCHECKED void *realloc(void *memory, size_t bytes)
{
    return fails(&allocations_left, ENOMEM) ? NULL : NEXT(realloc)(memory, bytes);
}

UNCHECKED int posix_memalign(void **memory, size_t alignment, size_t bytes)
{
    *memory = fails(&allocations_left, ENOMEM) ? NULL : NEXT(memalign)(alignment, bytes);
    return *memory ? 0 : ENOMEM;
}

static size_t cut(size_t bytes)
{
    return bytes < SHORT_BYTES ? bytes : SHORT_BYTES;
}

ssize_t __wrap_read(int fd, void *to, size_t bytes)
{
    return fails(&reads_left, EIO) ? -1 : __real_read(fd, to, cut(bytes));
}

ssize_t __wrap_pread64(int fd, void *to, size_t bytes, off_t offset)
{
    return fails(&reads_left, EIO) ? -1 : __real_pread64(fd, to, cut(bytes), offset);
}

ssize_t __wrap_write(int fd, const void *from, size_t bytes)
{
    return fails(&writes_left, ENOSPC) ? -1 : __real_write(fd, from, cut(bytes));
}

ssize_t __wrap_pwrite64(int fd, const void *from, size_t bytes, off_t offset)
{
    return fails(&writes_left, ENOSPC) ? -1 : __real_pwrite64(fd, from, cut(bytes), offset);
}

int __wrap_rename(const char *from, const char *to)
{
    return fails(&writes_left, ENOSPC) ? -1 : __real_rename(from, to);
}
/* NOLINTEND(bugprone-reserved-identifier,readability-inconsistent-declaration-parameter-name) */
