#include "models/timm.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "models/classes.h"

bool hp_timm_owns(const json_t *root)
{
    /* Old configs have the settings at the top. */
    return json_object_get(root, "pretrained_cfg") ||
           (json_object_get(root, "architecture") && json_object_get(root, "input_size"));
}

/* Sets the width and the height from a list of the channels, the height and the width. */
static void read_input_size(hp_config *config, double sides[2])
{
    json_t *list = hp_config_value(config, "input_size");
    for (int i = 0; i < 2; i++) {
        sides[i] = list ? json_number_value(json_array_get(list, 2 - i)) : 224;
        if ((list && json_array_size(list) != 3) || sides[i] != floor(sides[i]) || sides[i] < 1 ||
            sides[i] > INT32_MAX)
            hp_config_refuse(config, "input_size", "should be like [3, 224, 224]");
    }
    if (list && json_number_value(json_array_get(list, 0)) != 3)
        hp_config_unsupported(config, "input_size");
}

/* Releases of timm differ in whether these arguments of the model overrule input_size. */
static void check_model_args(const hp_config *whole, const double sides[2])
{
    hp_config args = *whole;
    args.keys = json_object_get(whole->keys, "model_args");
    hp_model_size size = hp_config_size(&args, "img_size", true, (hp_model_size){0});
    if (size.form && (size.first != sides[0] || size.second != sides[1]))
        hp_config_unsupported(&args, "img_size");
    if (hp_config_whole(&args, "in_chans", 1, 3) != 3)
        hp_config_unsupported(&args, "in_chans");
}

static void write_resize(hp_config *config, const char *mode, const double sides[2],
                         hp_chain_text *chain)
{
    double share = hp_config_factor(config, "crop_pct", 0.875);
    double width = floor(sides[0] / share), height = floor(sides[1] / share);
    if (width < 1 || height < 1)
        hp_config_refuse(config, "crop_pct", "leaves no pixel");
    if (strcmp(mode, "squash") == 0) {
        hp_text_resize(chain, width, height);
    } else if (strcmp(mode, "border") == 0) {
        hp_text_step(chain, "resize --fit %.0fx%.0f --round timm", width, height);
    } else if (strcmp(mode, "center") != 0) {
        hp_config_unsupported(config, "crop_mode");
    } else if (width == height) {
        hp_text_resize_short(chain, width);
    } else {
        hp_text_step(chain, "resize --cover %.0fx%.0f --round timm", width, height);
        chain->least[0] = width;
        chain->least[1] = height;
    }
    const char *filter = hp_config_text(config, "interpolation", "bicubic");
    if (!hp_is_listed(filter, "nearest bilinear bicubic lanczos"))
        hp_config_unsupported(config, "interpolation");
    hp_text_add(chain, " --mode %.20s%s --exact pillow", filter,
                strcmp(filter, "nearest") == 0 ? "-exact" : "");
}

void hp_timm_write(hp_config *config, hp_chain_text *chain)
{
    hp_config whole = *config;
    json_t *inner = hp_config_value(config, "pretrained_cfg");
    if (inner && !json_is_object(inner))
        hp_config_refuse(config, "pretrained_cfg", "should be an object");
    config->keys = inner ? inner : config->keys;
    double sides[2];
    read_input_size(config, sides);
    check_model_args(&whole, sides);
    hp_normalization numbers = hp_imagenet_normalization;
    hp_config_colour(config, "mean", numbers.mean);
    hp_config_colour(config, "std", numbers.std);
    float mean[3], std[3];
    double fill[3];
    for (int c = 0; c < 3; c++) {
        mean[c] = (float)numbers.mean[c];
        std[c] = (float)numbers.std[c];
        fill[c] = fmin(fmax(rint(255 * numbers.mean[c]), 0), 255);
        if (std[c] == 0)
            hp_config_refuse(config, "std", "would divide by 0");
    }

    const char *mode = hp_config_text(config, "crop_mode", "center");
    char border[64] = "";
    if (strcmp(mode, "border") == 0)
        snprintf(border, sizeof border, " --value %d/255,%d/255,%d/255", (int)fill[0], (int)fill[1],
                 (int)fill[2]);
    write_resize(config, mode, sides, chain);
    hp_text_crop(chain, sides[0], sides[1], border, "");
    hp_text_step(chain, "normalize");
    hp_text_numbers(chain, "--mean", mean, 3);
    hp_text_numbers(chain, "--std", std, 3);
    hp_text_add(chain, " --channels rgb --no-orient");
    hp_config_check_rest(config, "test_* min_input_size fixed_input_size pool_size label_*");
}
