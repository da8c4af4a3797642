/* JSON for any file's name and any number. The caller owns each value or text that is returned.
 * These exit if memory runs out, and threads may call them on values of their own. */
#ifndef HP_CMD_TERM_JSON_H
#define HP_CMD_TERM_JSON_H

#include <jansson.h>

#include "core/arena.h"
#include "core/tensor.h"

/* Makes Jansson itself exit if memory runs out, so its results need no checks. Its parser would
 * go on with a part of a text missing. Call it before there are threads. */
void cli_json_exit_without_memory(void);

/* Returns `text` as a string in which each byte that is not UTF-8 is U+FFFD, or null for NULL. */
json_t *cli_json_text(const char *text);

/* Sets `key` to `path` as such a string. If that loses bytes, it also sets KEY_hex to all of them
 * in hexadecimal. */
void cli_json_set_path(json_t *object, const char *key, const char *path);

/* Returns the exact path that was set under `key`, in `arena`, or NULL if `object` has none. */
const char *cli_json_get_path(const json_t *object, const char *key, hp_arena *arena);

/* Whether the value of `key` in `object` is the string `word`. */
bool cli_json_has_text(const json_t *object, const char *key, const char *word);

/* Returns `number`, or null unless it is finite. */
json_t *cli_json_real(double number);

/* Returns the sizes in `dims` as an array. */
json_t *cli_json_dims(const hp_dims *dims);

/* Returns `object` as one line of text with its newline, and frees the object. */
char *cli_json_line(json_t *object);

/* Prints that line on standard output, and frees the object. */
void cli_json_print(json_t *object);

#endif
