/* Memory for a command and its lists of a million files. Each function exits if there is none. */
#ifndef HP_CMD_MEMORY_H
#define HP_CMD_MEMORY_H

#include <stddef.h>
#include <stdint.h>

#include "core/compiler.h"

_Noreturn void cli_out_of_memory(void);

/* Passes on what an allocation returned. */
void *cli_need(void *memory);

/* Zeroed memory that lasts until the program ends. For the main thread. */
void *cli_alloc(int64_t count, int64_t item_bytes);

/* As realloc, and never NULL. */
void *cli_reallocate(void *items, int64_t count, size_t item_bytes);

/* Grows an array of `count` items, if need be, to hold one more. */
void *cli_make_room(void *items, int64_t count, int64_t *room, size_t item_bytes);

/* A formatted string that lasts until the program ends, packed beside the others. For the main
 * thread. */
char *cli_keep_text(const char *format, ...) HP_PRINTF(1, 2);

#endif
