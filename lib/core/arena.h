/* Memory with one owner, freed all at once. */
#ifndef HP_CORE_ARENA_H
#define HP_CORE_ARENA_H

#include <stdint.h>

#include "core/error.h"

enum { HP_ALIGNMENT = 64 }; /* a cache line, and the widest vector */

/* Starts zeroed. Not thread-safe. */
typedef struct {
    struct hp_arena_block *last;
} hp_arena;

/* Room for `count` items, aligned to HP_ALIGNMENT, or NULL with the error set.
 * hp_arena_alloc leaves it uninitialised, so pages that are never used cost nothing. */
void *hp_arena_alloc(hp_arena *arena, int64_t count, int64_t item_bytes, hp_error *error);
void *hp_arena_zeroed(hp_arena *arena, int64_t count, int64_t item_bytes, hp_error *error);

/* A formatted string in the arena, or NULL with the error set. */
char *hp_arena_print(hp_arena *arena, hp_error *error, const char *format, ...) HP_PRINTF(3, 4);

/* Frees everything; the arena can be used again. */
void hp_arena_free(hp_arena *arena);

#endif
