/* Errors and warnings as values: the library describes, the command line prints. */
#ifndef HP_CORE_ERROR_H
#define HP_CORE_ERROR_H

#include <stdbool.h>
#include <stddef.h>

#include "core/compiler.h"

enum { HP_MESSAGE_BYTES = 512, HP_MAX_WARNINGS = 8 };

typedef struct {
    const char *file;   /* the file at fault; NULL means the input being worked on */
    bool out_of_memory; /* that is the cause, so the same work may succeed later */
    char text[HP_MESSAGE_BYTES];
} hp_error;

/* Guesses at a mistake in the command. Unlike a warning, a hint never fails a run. */
typedef enum {
    HP_HINT_MEAN_IN_LEVELS,
    HP_HINT_VALUE_IN_LEVELS,
    HP_HINT_IGNORE_IN_LEVELS,
    HP_HINT_BACKGROUND_IN_LEVELS,
    HP_HINT_CLIPPED_IMAGE,
    HP_HINTS
} hp_hint;

typedef struct {
    bool hinted[HP_HINTS];
    int count;
    char text[HP_MAX_WARNINGS][HP_MESSAGE_BYTES];
    char failure[HP_MESSAGE_BYTES]; /* unless it is empty, what a run has found fails the input */
} hp_warnings;

/* Sets the cause, and its remedy if there is one. `file` may be NULL. */
void hp_error_set(hp_error *error, const char *file, const char *format, ...) HP_PRINTF(3, 4);

/* The same as expressions that are false, for `return hp_fail(...)`. They are macros so that
 * static analysis sees the value. */
#define hp_fail_at(error, file, ...) (hp_error_set(error, file, __VA_ARGS__), false)
#define hp_fail(error, ...) hp_fail_at(error, NULL, __VA_ARGS__)

/* The same for a failed allocation. The text starts with "out of memory". */
#define hp_fail_memory(error, ...)                                                                 \
    (hp_error_set(error, NULL, __VA_ARGS__), !((error)->out_of_memory = true))

/* Adds a warning, unless it is there already or the list is full. Not thread-safe. */
void hp_warn(hp_warnings *warnings, const char *format, ...) HP_PRINTF(2, 3);

/* Adds each warning and hint of `more` in that way. */
void hp_warnings_add(hp_warnings *warnings, const hp_warnings *more);

#endif
