/* Reads a JSON file as Python writes it, within limits on its size and depth. */
#ifndef HP_MODELS_JSON_FILE_H
#define HP_MODELS_JSON_FILE_H

#include <jansson.h>

#include "options/option.h"

/* Returns the object that the file at `path` holds, for the caller to json_decref. Every number in
 * it is a real, and NaN and Infinity are strings. Anything else is a mistake for `parser`, and
 * gives NULL. So does a missing file, except that with `optional` it is no mistake. */
json_t *hp_json_file_load(const char *path, bool optional, hp_parser *parser);

/* Does what json_loadb does. If memory runs short it returns NULL, with ENOMEM in errno. */
json_t *hp_json_parse(const char *text, size_t length, size_t flags, json_error_t *fault);

#endif
