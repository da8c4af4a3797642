#include "models/config.h"

#include <fnmatch.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "options/values.h"

void hp_config_refuse(const hp_config *config, const char *key, const char *why)
{
    enum { SHOWN = 70 };
    json_t *value = json_object_get(config->keys, key);
    char *text = json_dumps(value, JSON_ENCODE_ANY | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(9));
    char shown[SHOWN + 1] = "its default";
    /* Whole numbers were read as reals, and are shown as they were written. */
    size_t length = 0;
    for (const char *at = text; at && *at && length < SHOWN; shown[length] = '\0') {
        bool point_zero = strncmp(at, ".0", 2) == 0 && strchr(",]}", at[2]);
        if (!point_zero)
            shown[length++] = *at;
        at += point_zero ? 2 : 1;
    }
    hp_refuse(config->parser, "%.200s: \"%.50s\": %s%s %s", config->path, key, shown,
              length == SHOWN ? "..." : "", why);
    free(text);
}

void hp_config_unsupported(const hp_config *config, const char *key)
{
    char why[160];
    snprintf(why, sizeof why, "is a setting of %.50s that halfpix does not reproduce; %s",
             config->owner, "use the library for this model");
    hp_config_refuse(config, key, why);
}

void hp_config_pass_over(hp_config *config, const char *keys)
{
    config->read = hp_parser_print(config->parser, "%s %s", keys, config->read ? config->read : "");
}

json_t *hp_config_value(hp_config *config, const char *key)
{
    json_t *value = json_object_get(config->keys, key);
    if (value && !hp_is_listed(key, config->read))
        hp_config_pass_over(config, key);
    return json_is_null(value) ? NULL : value;
}

static bool is_whole(const json_t *value, double low, double high)
{
    double number = json_number_value(value);
    return json_is_number(value) && number == floor(number) && number >= low && number <= high;
}

static bool is_side(const json_t *value)
{
    return is_whole(value, 1, (double)HP_MAX_WHOLE);
}

bool hp_config_is_null(const hp_config *config, const char *key)
{
    return json_is_null(json_object_get(config->keys, key));
}

bool hp_config_flag(hp_config *config, const char *key, bool absent)
{
    json_t *value = hp_config_value(config, key);
    if (json_is_boolean(value) || is_whole(value, 0, 1))
        return json_is_true(value) || json_number_value(value) == 1;
    if (value)
        hp_config_refuse(config, key, "should be true or false");
    return absent && !hp_config_is_null(config, key);
}

const char *hp_config_text(hp_config *config, const char *key, const char *absent)
{
    json_t *value = hp_config_value(config, key);
    if (json_is_string(value) && strlen(json_string_value(value)) == json_string_length(value))
        return json_string_value(value);
    if (value)
        hp_config_refuse(config, key, "should be a name in quotes");
    return absent;
}

double hp_config_whole(hp_config *config, const char *key, int low, double absent)
{
    json_t *value = hp_config_value(config, key);
    if (is_whole(value, low, (double)HP_MAX_WHOLE))
        return json_number_value(value);
    if (value)
        hp_config_refuse(config, key,
                         low ? "should be a whole number from 1 to 10^15"
                             : "should be a whole number from 0 to 10^15");
    return absent;
}

double hp_config_factor(hp_config *config, const char *key, double absent)
{
    json_t *value = hp_config_value(config, key);
    if (json_number_value(value) >= 1e-9 && json_number_value(value) <= 1e9)
        return json_number_value(value);
    if (value)
        hp_config_refuse(config, key, "should be a number from 10^-9 to 10^9");
    return absent;
}

void hp_config_colour(hp_config *config, const char *key, double numbers[3])
{
    json_t *value = hp_config_value(config, key);
    size_t count = json_array_size(value);
    for (size_t c = 0; value && c < 3; c++) {
        json_t *each = count == 1 || count == 3 ? json_array_get(value, c % count) : value;
        if (json_is_number(each) && fabs(json_number_value(each)) <= 1e9)
            numbers[c] = json_number_value(each);
        else
            hp_config_refuse(config, key, "should be one finite number, or three");
    }
}

/* Whether the object holds the one or two sides that are named, and apart from them only nulls. */
static bool has_sides(json_t *object, const char *const names[2])
{
    int count = 0;
    const char *key;
    json_t *value;
    json_object_foreach(object, key, value) count += !json_is_null(value);
    /* A saved config of Qwen2-VL may keep its old bounds beside the edges, which overrule them. */
    if (names[1] && strcmp(names[1], "longest_edge") == 0)
        count -= json_is_number(json_object_get(object, "min_pixels")) +
                 json_is_number(json_object_get(object, "max_pixels"));
    return count == (names[1] ? 2 : 1) && is_side(json_object_get(object, names[0])) &&
           (!names[1] || is_side(json_object_get(object, names[1])));
}

hp_model_size hp_config_size(hp_config *config, const char *key, bool square, hp_model_size absent)
{
    static const char *const names[][2] = {
        [HP_FORM_FIXED] = {"width", "height"},
        [HP_FORM_SHORT] = {"shortest_edge"},
        [HP_FORM_LONG] = {"longest_edge"},
        [HP_FORM_SHORT_LONG] = {"shortest_edge", "longest_edge"},
        [HP_FORM_BOX] = {"max_width", "max_height"},
        [HP_FORM_PIXELS] = {"min_pixels", "max_pixels"},
    };
    json_t *value = hp_config_value(config, key);
    double number = json_number_value(value);
    if (is_side(value))
        return (hp_model_size){square ? HP_FORM_FIXED : HP_FORM_SHORT, number, number};
    json_t *height = json_array_get(value, 0), *width = json_array_get(value, 1);
    if (json_array_size(value) == 2 && is_side(height) && is_side(width))
        return (hp_model_size){HP_FORM_FIXED, json_number_value(width), json_number_value(height)};
    for (int form = HP_FORM_FIXED; json_is_object(value) && form < HP_COUNT(names); form++) {
        const char *const *name = names[form];
        if (has_sides(value, name))
            return (hp_model_size){form, json_number_value(json_object_get(value, name[0])),
                                   json_number_value(json_object_get(value, name[!!name[1]]))};
    }
    if (value)
        hp_config_refuse(config, key,
                         "should be a size in whole numbers from 1, such as "
                         "{\"height\": 224, \"width\": 224} or {\"shortest_edge\": 224}");
    return absent;
}

bool hp_is_listed(const char *word, const char *list)
{
    while (list && *(list += strspn(list, " "))) {
        char pattern[64];
        int length = (int)strcspn(list, " ");
        snprintf(pattern, sizeof pattern, "%.*s", length, list);
        if (fnmatch(pattern, word, 0) == 0)
            return true;
        list += length;
    }
    return false;
}

/* Such a key may come from another release of the library, in which it changed the result. */
static bool speaks_of_pixels(const char *key)
{
    static const char *const parts[] = {
        "do_",   "size",   "resiz",  "resampl", "interpol", "alias",  "crop",    "pad",
        "scale", "norm",   "mean",   "std",     "pixel",    "patch",  "tile",    "split",
        "grid",  "_edge",  "_ratio", "width",   "height",   "short",  "multipl", "divis",
        "flip",  "rotat",  "orient", "channel", "rgb",      "bgr",    "color",   "colour",
        "gray",  "offset", "square", "thumb",   "resolut",  "border", "fill",    "background",
    };
    for (int i = 0; i < HP_COUNT(parts); i++)
        if (strcasestr(key, parts[i]))
            return true;
    return false;
}

void hp_config_check_rest(const hp_config *config)
{
    for (const hp_arg *set = config->set; set && !config->parser->failed; set = set->earlier) {
        char name[64];
        snprintf(name, sizeof name, "%.*s", (int)strcspn(set->text, "="), set->text);
        if (!hp_is_listed(name, config->read))
            hp_refuse(config->parser,
                      "\"%s\" is not a setting that halfpix reproduces for %.50s; check its "
                      "spelling, or leave it out",
                      name, config->owner);
    }
    const char *key;
    json_t *value;
    json_object_foreach(config->keys, key, value)
    {
        if (config->parser->failed || json_is_null(value) || json_is_false(value) ||
            !speaks_of_pixels(key) || hp_is_listed(key, config->read))
            continue;
        char why[200];
        snprintf(why, sizeof why,
                 "may change the result, and is not a setting that halfpix reproduces for %.50s; "
                 "if the library ignores it, remove it from a copy of the file",
                 config->owner);
        hp_config_refuse(config, key, why);
    }
}
