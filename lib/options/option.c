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

char *hp_parser_print(hp_parser *parser, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    char *text = hp_parser_alloc(parser, (int64_t)length + 1, 1);
    va_start(arguments, format);
    if (text)
        vsnprintf(text, (size_t)length + 1, format, arguments);
    va_end(arguments);
    return text;
}

void hp_refuse_memory(hp_parser *parser, const char *file)
{
    if (parser->failed)
        return;
    (void)hp_fail_memory(&parser->error, "out of memory for %.200s", file);
    note_failure(parser);
}
