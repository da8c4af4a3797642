/* The settings in a model's config, read by key.
 *
 * A key that is missing or null gives `absent`, except that a null flag is false, as Python's None
 * is. A value of the wrong kind is a mistake for the parser, and gives `absent` too. */
#ifndef HP_MODELS_CONFIG_H
#define HP_MODELS_CONFIG_H

#include <jansson.h>

#include "options/option.h"

typedef struct {
    json_t *keys; /* an object, from hp_json_file_load */
    const char *path;
    hp_parser *parser;
    const char *owner; /* the class or library that it is for, to name in messages */
    const char *read;  /* the keys that were read, with blanks between; NULL at first */
    const hp_arg *set; /* the last --set, or NULL */
} hp_config;

/* A size in any of the forms that transformers has. The numbers are whole. */
typedef struct {
    enum {
        HP_FORM_NONE,
        HP_FORM_FIXED,      /* width and height */
        HP_FORM_SHORT,      /* shortest_edge */
        HP_FORM_LONG,       /* longest_edge */
        HP_FORM_SHORT_LONG, /* both */
        HP_FORM_BOX,        /* max_width and max_height */
        HP_FORM_PIXELS,     /* min_pixels and max_pixels */
    } form;
    double first, second; /* in the order of the names above */
} hp_model_size;

/* Refuses the key with "PATH: "key": VALUE WHY". */
void hp_config_refuse(const hp_config *config, const char *key, const char *why);

/* Refuses the key as a setting that halfpix does not reproduce. */
void hp_config_unsupported(const hp_config *config, const char *key);

/* Counts keys as read that do not bear on the result. They are shell patterns between blanks. */
void hp_config_pass_over(hp_config *config, const char *keys);

/* The key's value, which belongs to the config, or NULL. */
json_t *hp_config_value(hp_config *config, const char *key);

/* For the few keys where null switches off what the default would do. */
bool hp_config_is_null(const hp_config *config, const char *key);

bool hp_config_flag(hp_config *config, const char *key, bool absent);
const char *hp_config_text(hp_config *config, const char *key, const char *absent);

/* A whole number from `low` up. It may be written as 224.0. */
double hp_config_whole(hp_config *config, const char *key, int low, double absent);

/* A number above 0. */
double hp_config_factor(hp_config *config, const char *key, double absent);

/* Sets `numbers` for red, green and blue from one number or three, unless the key is absent. */
void hp_config_colour(hp_config *config, const char *key, double numbers[3]);

/* A bare number is a square with `square`, and otherwise the short side. A list is of the height
 * and the width. */
hp_model_size hp_config_size(hp_config *config, const char *key, bool square, hp_model_size absent);

/* Refuses any key that has not been read, is neither false nor null, and whose name speaks of
 * pixels. An unread key of --set is refused whatever its name and value. */
void hp_config_check_rest(const hp_config *config);

/* Whether `word` matches one of the shell patterns in `list`, which blanks separate. */
bool hp_is_listed(const char *word, const char *list);

#endif
