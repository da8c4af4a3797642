#include "core/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void hp_error_set(hp_error *error, const char *file, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    error->file = file;
    error->out_of_memory = false;
    vsnprintf(error->text, sizeof error->text, format, arguments);
    va_end(arguments);
}

void hp_warn(hp_warnings *warnings, const char *format, ...)
{
    if (warnings->count == HP_MAX_WARNINGS)
        return;
    char *text = warnings->text[warnings->count];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, HP_MESSAGE_BYTES, format, arguments);
    va_end(arguments);
    for (int i = 0; i < warnings->count; i++)
        if (strcmp(warnings->text[i], text) == 0)
            return;
    warnings->count++;
}

void hp_warnings_add(hp_warnings *warnings, const hp_warnings *more)
{
    for (int i = 0; i < HP_HINTS; i++)
        warnings->hinted[i] |= more->hinted[i];
    for (int i = 0; i < more->count; i++)
        hp_warn(warnings, "%s", more->text[i]);
    if (more->failure[0])
        memcpy(warnings->failure, more->failure, sizeof warnings->failure);
}
