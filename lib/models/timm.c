#include "models/timm.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "models/classes.h"
#include "models/overrides.h"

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

typedef enum { COVER, SQUASH, FIT } framing;

/* What the two libraries' configs come to. */
typedef struct {
    framing framing;
    double resized[2], cropped[2]; /* widths and heights */
    const char *filter;
    hp_normalization numbers;
    double fill[3]; /* the levels around a picture that is made to fit */
} transform;

static void write_transform(hp_config *config, const transform *steps, hp_chain_text *chain)
{
    double width = steps->resized[0], height = steps->resized[1];
    char border[64] = "";
    if (steps->framing == SQUASH) {
        hp_text_resize(chain, width, height);
    } else if (steps->framing == FIT) {
        hp_text_step(chain, "resize --fit %.0fx%.0f --round timm", width, height);
        snprintf(border, sizeof border, " --value %d/255,%d/255,%d/255", (int)steps->fill[0],
                 (int)steps->fill[1], (int)steps->fill[2]);
    } else if (width == height) {
        hp_text_resize_short(chain, width);
    } else {
        hp_text_step(chain, "resize --cover %.0fx%.0f --round timm", width, height);
        chain->least[0] = width;
        chain->least[1] = height;
    }
    hp_text_add(chain, " --mode %.20s%s --exact pillow", steps->filter,
                strcmp(steps->filter, "nearest") == 0 ? "-exact" : "");
    hp_text_crop(chain, steps->cropped[0], steps->cropped[1], border, "");

    float mean[3], std[3];
    for (int c = 0; c < 3; c++) {
        mean[c] = (float)steps->numbers.mean[c];
        std[c] = (float)steps->numbers.std[c];
        if (std[c] == 0)
            hp_config_refuse(config, "std", "would divide by 0");
    }
    hp_text_step(chain, "normalize");
    hp_text_numbers(chain, "--mean", mean, 3);
    hp_text_numbers(chain, "--std", std, 3);
    hp_text_add(chain, " --channels rgb" HP_LIKE_IMAGE_OPEN);
}

/* `names` are the key's choices, in the order of `framing`. The first is its default. */
static transform read_transform(hp_config *config, const char *key, const char *const names[3],
                                const char *filters, hp_normalization usual)
{
    transform steps = {.filter = hp_config_text(config, "interpolation", "bicubic"), usual};
    const char *name = hp_config_text(config, key, names[COVER]);
    while (steps.framing < FIT && strcmp(name, names[steps.framing]) != 0)
        steps.framing++;
    if (strcmp(name, names[steps.framing]) != 0)
        hp_config_unsupported(config, key);
    if (!hp_is_listed(steps.filter, filters))
        hp_config_unsupported(config, "interpolation");
    hp_config_colour(config, "mean", steps.numbers.mean);
    hp_config_colour(config, "std", steps.numbers.std);
    return steps;
}

/* Makes the object under `key` the config's own, if there is one, and applies --set to it. */
static void enter(hp_config *config, const char *key)
{
    json_t *inner = hp_config_value(config, key);
    if (json_is_object(inner))
        config->keys = inner;
    else if (inner)
        hp_config_refuse(config, key, "should be an object");
    hp_override_as_set(config);
}

void hp_timm_write(hp_config *config, hp_chain_text *chain)
{
    static const char *const modes[] = {"center", "squash", "border"};
    hp_config whole = *config;
    enter(config, "pretrained_cfg");
    transform steps = read_transform(config, "crop_mode", modes, "nearest bilinear bicubic lanczos",
                                     hp_imagenet_normalization);
    read_input_size(config, steps.cropped);
    check_model_args(&whole, steps.cropped);
    double share = hp_config_factor(config, "crop_pct", 0.875);
    for (int i = 0; i < 2; i++)
        if ((steps.resized[i] = floor(steps.cropped[i] / share)) < 1)
            hp_config_refuse(config, "crop_pct", "leaves no pixel");
    for (int c = 0; c < 3; c++)
        steps.fill[c] = fmin(fmax(rint(255 * steps.numbers.mean[c]), 0), 255);
    write_transform(config, &steps, chain);
    hp_config_pass_over(config, "test_* min_input_size fixed_input_size pool_size label_*");
    hp_config_check_rest(config);
}

bool hp_open_clip_owns(const json_t *root)
{
    return json_object_get(root, "model_cfg");
}

/* The size is the model's, whatever preprocess_cfg says of it. */
void hp_open_clip_write(hp_config *config, hp_chain_text *chain)
{
    static const char *const modes[] = {"shortest", "squash", "longest"};
    hp_config vision = *config;
    vision.keys = json_object_get(hp_config_value(config, "model_cfg"), "vision_cfg");
    if (!json_is_object(vision.keys))
        hp_config_refuse(config, "model_cfg", "has no \"vision_cfg\", so it takes no pictures");
    hp_model_size size =
        hp_config_size(&vision, "image_size", true, (hp_model_size){HP_FORM_FIXED, 224, 224});
    if (size.form != HP_FORM_FIXED)
        hp_config_unsupported(&vision, "image_size");
    if (strstr(hp_config_text(&vision, "timm_model_name", ""), "naflex"))
        hp_config_unsupported(&vision, "timm_model_name");
    enter(config, "preprocess_cfg");
    transform steps =
        read_transform(config, "resize_mode", modes, "bilinear bicubic", hp_clip_normalization);
    double fill = hp_config_whole(config, "fill_color", 0, 0);
    if (fill > 255)
        hp_config_refuse(config, "fill_color", "should be a level from 0 to 255");
    if (strcmp(hp_config_text(config, "mode", "RGB"), "RGB") != 0)
        hp_config_unsupported(config, "mode");
    steps.resized[0] = steps.cropped[0] = size.first;
    steps.resized[1] = steps.cropped[1] = size.second;
    steps.fill[0] = steps.fill[1] = steps.fill[2] = fmin(fill, 255);
    write_transform(config, &steps, chain);
    hp_config_pass_over(config, "size");
    hp_config_check_rest(config);
}
