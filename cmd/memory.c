#include "cmd/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "cmd/term/messages.h"
#include "core/sizes.h"

enum { TEXT_BLOCK_BYTES = 64 << 10 };

void cli_out_of_memory(void)
{
    cli_say("out of memory; run fewer files at a time");
    quick_exit(CLI_FAILED);
}

void *cli_need(void *memory)
{
    if (!memory)
        cli_out_of_memory();
    return memory;
}

void *cli_reallocate(void *items, int64_t count, size_t item_bytes)
{
    return cli_need(reallocarray(items, hp_max(count, 1), item_bytes));
}

void *cli_make_room(void *items, int64_t count, int64_t *room, size_t item_bytes)
{
    if (count < *room)
        return items;
    *room = 2 * count + 16;
    return cli_reallocate(items, *room, item_bytes);
}

char *cli_keep_text(const char *format, ...)
{
    static hp_arena lasting;
    static char *next;
    static int64_t left;
    for (;;) {
        va_list arguments;
        va_start(arguments, format);
        int64_t bytes = vsnprintf(next, left, format, arguments) + 1;
        va_end(arguments);
        if (bytes <= left) {
            next += bytes;
            left -= bytes;
            return next - bytes;
        }
        left = hp_max(bytes, TEXT_BLOCK_BYTES);
        hp_error unused;
        next = cli_need(hp_arena_alloc(&lasting, left, 1, &unused));
    }
}
