#include "models/overrides.h"

#include <errno.h>
#include <string.h>

#include "models/json_file.h"

static const struct {
    const char *class_name, *processor_classes, *model_types, *settings;
} wrappers[] = {
    {"Aria", "AriaProcessor", "aria", "max_image_size=980 split_image=false"},
    {"BridgeTower", "BridgeTowerProcessor", "bridgetower", "do_normalize=true do_center_crop=true"},
    {"Gemma3", "Gemma3Processor ShieldGemma2Processor", "gemma3 shieldgemma2 t5gemma2*",
     "do_pan_and_scan=false pan_and_scan_min_crop_size=256 pan_and_scan_max_num_crops=4 "
     "pan_and_scan_min_ratio_to_activate=1.2"},
    {"GotOcr2", "GotOcr2Processor", "got_ocr2",
     "crop_to_patches=false min_patches=1 max_patches=12"},
    {"GotOcr2", "InternVLProcessor AyaVisionProcessor QianfanOCRProcessor",
     "internvl aya_vision qianfan_ocr", "crop_to_patches=true"},
    {"LlavaNext", "LlavaNextProcessor Granite4VisionProcessor", "llava_next granite4_vision",
     "do_pad=true"},
    {"Pixtral", "LightOnOcrProcessor", "lighton_ocr", "do_pad=true"},
    {"Siglip2", "Siglip2Processor", "siglip2", "max_num_patches=256 patch_size=16"},
};

static json_t *value_of(const char *text, size_t length)
{
    static const char *const spellings[][2] = {
        {"True", "true"}, {"False", "false"}, {"None", "null"}};
    for (int i = 0; i < HP_COUNT(spellings); i++)
        if (length == strlen(spellings[i][0]) && memcmp(text, spellings[i][0], length) == 0)
            text = spellings[i][1];
    json_t *value = hp_json_parse(text, length, JSON_DECODE_ANY | JSON_DECODE_INT_AS_REAL, NULL);
    return value || errno == ENOMEM ? value : json_stringn(text, length);
}

static void assign(hp_config *config, const char *text, size_t length)
{
    const char *equals = memchr(text, '=', length);
    int name_length = equals ? (int)(equals - text) : 0;
    const char *key = hp_parser_print(config->parser, "%.*s", name_length, text);
    if (!name_length)
        hp_refuse(config->parser, "--set %.200s: expected KEY=VALUE, such as max_pixels=200704",
                  text);
    else if (key && json_object_set_new(config->keys, key,
                                        value_of(equals + 1, length - name_length - 1)) != 0)
        hp_refuse(config->parser, "%.200s: cannot be set, as it is not UTF-8 or memory is short",
                  key);
}

bool hp_wrapper_may_override(const char *class_name)
{
    for (int i = 0; i < HP_COUNT(wrappers); i++)
        if (strcmp(wrappers[i].class_name, class_name) == 0)
            return true;
    return false;
}

void hp_override_as_wrapper(hp_config *config, const char *processor_class, const char *model_type)
{
    for (int i = 0; i < HP_COUNT(wrappers); i++) {
        bool wraps = processor_class
                         ? hp_is_listed(processor_class, wrappers[i].processor_classes)
                         : model_type && hp_is_listed(model_type, wrappers[i].model_types);
        if (!wraps || strcmp(wrappers[i].class_name, config->owner) != 0)
            continue;
        for (const char *at = wrappers[i].settings; *at; at += strspn(at, " ")) {
            assign(config, at, strcspn(at, " "));
            at += strcspn(at, " ");
        }
    }
}

void hp_override_as_set(hp_config *config)
{
    /* They are linked from the last to the first, and a later one must win. */
    for (const hp_arg *done = NULL, *next; config->set && done != config->set; done = next) {
        for (next = config->set; next->earlier != done;)
            next = next->earlier;
        assign(config, next->text, strlen(next->text));
    }
}
