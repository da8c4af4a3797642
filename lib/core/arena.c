#include "core/arena.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "core/sizes.h"

enum { HUGE_PAGE = 2 << 20 };

/* Fills the first HP_ALIGNMENT bytes of each allocation. */
struct hp_arena_block {
    struct hp_arena_block *previous;
};

static void *fail(int64_t bytes, hp_error *error)
{
    (void)hp_fail_memory(error, "out of memory (%.1f MB more are needed)", (double)bytes / 1e6);
    return NULL;
}

static void adopt(hp_arena *arena, struct hp_arena_block *block)
{
    block->previous = arena->last;
    arena->last = block;
}

/* Faulting a whole image in by small pages costs as much as decoding it. */
static void ask_for_huge_pages(void *memory, int64_t bytes)
{
#ifdef MADV_HUGEPAGE
    madvise(memory, bytes, MADV_HUGEPAGE);
#endif
}

void *hp_arena_alloc(hp_arena *arena, int64_t count, int64_t item_bytes, hp_error *error)
{
    int64_t bytes = hp_mul(count, item_bytes) + HP_ALIGNMENT;
    bool huge = bytes >= 2 * (int64_t)HUGE_PAGE;
    void *memory = NULL;
    if (bytes >= HP_TOO_LARGE || posix_memalign(&memory, huge ? HUGE_PAGE : HP_ALIGNMENT, bytes))
        return fail(bytes, error);
    if (huge)
        ask_for_huge_pages(memory, bytes);
    adopt(arena, memory);
    return (char *)memory + HP_ALIGNMENT;
}

void *hp_arena_zeroed(hp_arena *arena, int64_t count, int64_t item_bytes, hp_error *error)
{
    int64_t bytes = hp_mul(count, item_bytes);
    if (bytes < 2 * (int64_t)HUGE_PAGE || bytes >= HP_TOO_LARGE) {
        void *memory = hp_arena_alloc(arena, count, item_bytes, error);
        return memory ? memset(memory, 0, bytes) : NULL;
    }
    /* calloc does not touch new pages, so each is cleared once, by the thread that first uses it.
     */
    char *block = calloc(bytes + HUGE_PAGE + HP_ALIGNMENT, 1);
    if (!block)
        return fail(bytes, error);
    adopt(arena, (void *)block);
    char *memory = block + HP_ALIGNMENT;
    memory += -(uintptr_t)memory % HUGE_PAGE;
    ask_for_huge_pages(memory, bytes);
    return memory;
}

char *hp_arena_print(hp_arena *arena, hp_error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int bytes = vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    char *text = hp_arena_alloc(arena, bytes, 1, error);
    if (text) {
        va_start(arguments, format);
        vsnprintf(text, bytes, format, arguments);
        va_end(arguments);
    }
    return text;
}

void hp_arena_free(hp_arena *arena)
{
    while (arena->last) {
        struct hp_arena_block *block = arena->last;
        arena->last = block->previous;
        free(block);
    }
}
