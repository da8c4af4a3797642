/* JSON for any file's name and any number. Each function exits if memory runs out. */
#ifndef HP_CMD_TERM_JSON_H
#define HP_CMD_TERM_JSON_H

#include <jansson.h>

#include "core/tensor.h"

/* Takes over `value`. */
void cli_json_set(json_t *object, const char *key, json_t *value);

/* A byte that is not UTF-8 becomes U+FFFD, and NULL becomes null. */
json_t *cli_json_text(const char *text);

/* Sets a path as text and, if that loses bytes, all of them in hexadecimal under KEY_hex. */
void cli_json_set_path(json_t *object, const char *key, const char *path);

/* The inverse, to be freed; NULL if the object has no such path. */
char *cli_json_get_path(const json_t *object, const char *key);

/* null unless it is finite. */
json_t *cli_json_real(double number);

json_t *cli_json_dims(const hp_dims *dims);

/* Turns the object into a line with its newline, to be freed. */
char *cli_json_line(json_t *object);

/* Turns it into a line of standard output. */
void cli_json_print(json_t *object);

#endif
