#include "codecs/colour/cms_guard.h"

#include <lcms2_plugin.h>
#include <setjmp.h>
#include <string.h>

#include "core/sizes.h"

enum {
    SLAB_BYTES = 64 << 10,      /* it asks for hundreds of small blocks */
    MAX_BLOCK_BYTES = 64 << 20, /* a profile's tables may claim any size */
};

struct hp_cms_guard {
    cmsContext context;
    hp_arena *arena;
    max_align_t *spare;
    int64_t spare_count;
    jmp_buf *escape; /* NULL while the context is being made, which must run to its end */
    bool no_memory;
};

/* A block's size lies before it. */
static void *allocate(cmsContext context, cmsUInt32Number bytes)
{
    hp_cms_guard *guard = cmsGetContextUserData(context);
    hp_error unused;
    if (bytes > MAX_BLOCK_BYTES)
        return NULL;
    int64_t count = 1 + hp_div_up(bytes, sizeof *guard->spare);
    if (count > guard->spare_count) {
        guard->spare_count = hp_max(count, SLAB_BYTES / sizeof *guard->spare);
        guard->spare =
            hp_arena_alloc(guard->arena, guard->spare_count, sizeof *guard->spare, &unused);
    }
    if (!guard->spare) {
        guard->no_memory = true;
        if (guard->escape)
            longjmp(*guard->escape, 1);
        return NULL;
    }
    max_align_t *block = memcpy(guard->spare, &bytes, sizeof bytes);
    guard->spare += count;
    guard->spare_count -= count;
    return block + 1;
}

static void *reallocate(cmsContext context, void *old, cmsUInt32Number bytes)
{
    void *memory = allocate(context, bytes);
    if (memory && old) {
        cmsUInt32Number old_bytes;
        memcpy(&old_bytes, (max_align_t *)old - 1, sizeof old_bytes);
        memcpy(memory, old, hp_min(old_bytes, bytes));
    }
    return memory;
}

static void leave_to_arena(cmsContext context, void *memory)
{
    (void)context, (void)memory;
}

#define out_of_memory(error) hp_fail_memory(error, "out of memory reading its ICC profile")

hp_cms_guard *hp_cms_guard_open(hp_arena *arena, hp_error *error)
{
    cmsPluginMemHandler memory = {{cmsPluginMagicNumber, 2060, cmsPluginMemHandlerSig, NULL},
                                  allocate,
                                  leave_to_arena,
                                  reallocate};
    hp_cms_guard *guard = hp_arena_zeroed(arena, 1, sizeof *guard, error);
    if (!guard)
        return NULL;
    guard->arena = arena;
    guard->context = cmsCreateContext(&memory, guard);
    if (guard->context && !guard->no_memory)
        return guard;
    hp_cms_guard_close(guard);
    (void)out_of_memory(error);
    return NULL;
}

void hp_cms_guard_close(hp_cms_guard *guard)
{
    if (guard && guard->context)
        cmsDeleteContext(guard->context);
}

bool hp_cms_guard_run(hp_cms_guard *guard, void (*work)(cmsContext context, void *argument),
                      void *argument, hp_error *error)
{
    jmp_buf escape;
    guard->escape = &escape;
    if (!setjmp(escape))
        work(guard->context, argument);
    guard->escape = NULL;
    return !guard->no_memory || out_of_memory(error);
}
