/* Memory for a command and its lists of a million files. Each function exits if there is none, so
 * none returns NULL. */
#ifndef HP_CMD_MEMORY_H
#define HP_CMD_MEMORY_H

#include <stddef.h>
#include <stdint.h>

#include "core/arena.h"

/* Prints the message, and calls quick_exit with CLI_FAILED. */
_Noreturn void cli_out_of_memory(void);

/* Returns `memory`, the result of an allocation, or exits if that is NULL. */
void *cli_need(void *memory);

/* Resizes `items`, which may be NULL, to `count` items of `item_bytes`, as reallocarray does. The
 * caller frees the result. */
void *cli_reallocate(void *items, int64_t count, size_t item_bytes);

/* Returns the array `items`, which holds `count` and has space for `*room`, with space for one
 * more. If it has to grow, it may move and `*room` is updated. The caller frees it. */
void *cli_make_room(void *items, int64_t count, int64_t *room, size_t item_bytes);

/* Formats a string as printf does, in `arena`. */
#define cli_text(arena, ...) ((char *)cli_need(hp_arena_print(arena, &(hp_error){0}, __VA_ARGS__)))

/* Returns zeroed room for `count` items of `type`, in `arena`. */
#define cli_new(arena, count, type)                                                                \
    ((type *)cli_need(hp_arena_zeroed(arena, count, sizeof(type), &(hp_error){0})))

/* Formats a string as printf does. It lasts until the program ends. For the main thread. */
char *cli_keep_text(const char *format, ...) HP_PRINTF(1, 2);

#endif
