#include "options/option.h"

#include <stdarg.h>
#include <stdio.h>

static void note_failure(hp_parser *parser)
{
    parser->failed = true;
    if (parser->on_mistake)
        parser->on_mistake(&parser->error);
}

void hp_refuse(hp_parser *parser, const char *format, ...)
{
    if (parser->failed)
        return;
    parser->error = (hp_error){0};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(parser->error.text, sizeof parser->error.text, format, arguments);
    va_end(arguments);
    note_failure(parser);
}

void *hp_parser_alloc(hp_parser *parser, int64_t count, int64_t item_bytes)
{
    if (parser->failed)
        return NULL;
    void *memory = hp_arena_zeroed(parser->arena, count, item_bytes, &parser->error);
    if (!memory)
        note_failure(parser);
    return memory;
}
