/* A line of text that is put together from pieces. */
#ifndef HP_EXPLAIN_PHRASE_H
#define HP_EXPLAIN_PHRASE_H

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "core/compiler.h"

/* Starts zeroed. The pieces are fixed words and numbers, whose longest sum is well under this. */
typedef struct {
    char text[640];
} hp_phrase;

static inline HP_PRINTF(2, 3) void hp_phrase_add(hp_phrase *phrase, const char *format, ...)
{
    size_t length = strlen(phrase->text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(phrase->text + length, sizeof phrase->text - length, format, arguments);
    va_end(arguments);
}

#endif
