/* Turns a processor's "size" and the keys that go with it into a resize, and adds the crop. */
#include <math.h>

#include "models/processor_parts.h"

void hp_processor_crop(const hp_processor *processor, double width, double height)
{
    hp_text_crop(processor->chain, width, height, processor->pillow ? " --round up" : "",
                 " --round down");
}

static void add_multiple(hp_chain_text *chain, double multiple, const char *rounding)
{
    if (multiple > 1)
        hp_text_add(chain, " --multiple %.0f%s", multiple, rounding);
}

/* Each function named after a sizing starts the resize. It returns false if it does not take the
 * size in that form. */

static bool plainly(hp_chain_text *chain, hp_model_size size)
{
    if (size.form == HP_FORM_FIXED)
        hp_text_resize(chain, size.first, size.second);
    else if (size.form == HP_FORM_SHORT)
        hp_text_resize_short(chain, size.first);
    else if (size.form == HP_FORM_SHORT_LONG)
        hp_text_step(chain, "resize --short %.0f --max-long %.0f", size.first, size.second);
    else if (size.form == HP_FORM_BOX)
        hp_text_step(chain, "resize --fit %.0fx%.0f --round down", size.first, size.second);
    else
        return false;
    return true;
}

/* Old configs give the short side as a bare number, and the cap as max_size. */
static hp_model_size with_max_size(const hp_processor *processor, hp_model_size size)
{
    const hp_processor_class *class = processor->class;
    bool maskformer = class->sizing == HP_SIZED_MASKFORMER;
    json_t *given = hp_config_value(processor->config, "size");
    double cap = hp_config_whole(processor->config, "max_size", 1, maskformer ? 0 : 1333);
    if (class->size.form == HP_FORM_SHORT_LONG && cap &&
        (json_is_number(given) || (maskformer && !given)))
        return (hp_model_size){HP_FORM_SHORT_LONG, size.first, cap};
    return size;
}

static bool like_detr(const hp_processor *processor, hp_model_size size)
{
    const hp_processor_class *class = processor->class;
    size = with_max_size(processor, size);
    if (size.form == HP_FORM_SHORT || !plainly(processor->chain, size))
        return false;
    if (class->sizing == HP_SIZED_YOLOS && size.form == HP_FORM_SHORT_LONG)
        add_multiple(processor->chain, 16, " --round yolos");
    if (class->sizing != HP_SIZED_MASKFORMER)
        return true;
    double multiple = hp_config_whole(processor->config, "size_divisor", 0, class->multiple);
    add_multiple(processor->chain, multiple, " --round up");
    return size.form != HP_FORM_BOX || multiple <= 1;
}

static double over_crop_pct(const hp_processor *processor, double side)
{
    double grown =
        floor(side / hp_config_factor(processor->config, "crop_pct", processor->class->crop_pct));
    if (grown < 1)
        hp_config_refuse(processor->config, "crop_pct", "leaves no pixel");
    return grown;
}

enum { CONVNEXT_SQUASHES_FROM = 384 };

static bool like_convnext(const hp_processor *processor, hp_model_size size)
{
    double grown = over_crop_pct(processor, size.first);
    if (size.first < CONVNEXT_SQUASHES_FROM)
        hp_text_resize_short(processor->chain, grown);
    else
        hp_text_resize(processor->chain, size.first, size.first);
    return size.form == HP_FORM_SHORT;
}

static bool like_poolformer(const hp_processor *processor, hp_model_size size)
{
    if (hp_config_is_null(processor->config, "crop_pct"))
        return plainly(processor->chain, size);
    double width = over_crop_pct(processor, size.first);
    if (size.first == size.second)
        hp_text_resize_short(processor->chain, width);
    else
        hp_text_resize(processor->chain, width, over_crop_pct(processor, size.second));
    return size.form == HP_FORM_SHORT || size.form == HP_FORM_FIXED;
}

static bool like_levit(hp_chain_text *chain, hp_model_size size)
{
    if (size.form == HP_FORM_SHORT)
        size.first = floor(256.0 / 224 * size.first);
    return (size.form == HP_FORM_SHORT || size.form == HP_FORM_FIXED) && plainly(chain, size);
}

static bool like_dpt(const hp_processor *processor, hp_model_size size)
{
    hp_config *config = processor->config;
    double usual = processor->class->multiple; /* the class that has one keeps the ratio */
    double multiple = hp_config_whole(config, "ensure_multiple_of", 1, usual ? usual : 1);
    if (hp_config_flag(config, "keep_aspect_ratio", usual)) {
        hp_text_step(processor->chain, "resize --fit-or-cover %.0fx%.0f", size.first, size.second);
    } else {
        hp_text_resize(processor->chain, size.first, size.second);
        /* Half-way between two multiples, an error in the last bit decides for each image. */
        if (2 * fmod(size.first, multiple) == multiple ||
            2 * fmod(size.second, multiple) == multiple)
            hp_config_unsupported(config, "ensure_multiple_of");
    }
    add_multiple(processor->chain, multiple, "");
    return size.form == HP_FORM_FIXED;
}

static bool like_pixtral(const hp_processor *processor, hp_model_size size)
{
    double usual = processor->class->multiple;
    hp_model_size patch = hp_config_size(processor->config, "patch_size", true,
                                         (hp_model_size){HP_FORM_FIXED, usual, usual});
    if (patch.form != HP_FORM_FIXED || patch.first != patch.second)
        hp_config_unsupported(processor->config, "patch_size");
    hp_text_step(processor->chain,
                 "resize --fit %.0fx%.0f --no-enlarge --multiple %.0f --round pixtral", size.first,
                 size.second, patch.first);
    return size.form == HP_FORM_LONG || size.form == HP_FORM_FIXED;
}

static bool like_pplcnet(const hp_processor *processor, hp_model_size size)
{
    hp_config *config = processor->config;
    double side = hp_config_whole(config, "resize_short", 1, processor->class->size.first);
    if (hp_config_whole(config, "size_divisor", 1, 1) != 1)
        hp_config_unsupported(config, "size_divisor");
    if (hp_config_is_null(config, "resize_short"))
        return plainly(processor->chain, size);
    hp_text_step(processor->chain, "resize --cover %.0fx%.0f", side, side);
    processor->chain->least[0] = processor->chain->least[1] = side;
    return true;
}

/* Here shortest_edge and longest_edge are numbers of pixels. */
bool hp_processor_read_area(const hp_processor *processor, hp_model_size *size)
{
    hp_config *config = processor->config;
    if (hp_processor_has(processor, HP_PIXELS_ONLY))
        *size = processor->class->size;
    if (!hp_processor_has(processor, HP_SIZE_ONLY)) {
        size->first = hp_config_whole(config, "min_pixels", 1, size->first);
        size->second = hp_config_whole(config, "max_pixels", 1, size->second);
    }
    return size->form == HP_FORM_SHORT_LONG || size->form == HP_FORM_PIXELS;
}

static bool like_qwen(const hp_processor *processor, hp_model_size size)
{
    const hp_processor_class *class = processor->class;
    hp_config *config = processor->config;
    double multiple;
    if (class->patches.size)
        multiple = hp_config_whole(config, "patch_size", 1, class->patches.size) *
                   hp_config_whole(config, "merge_size", 1, class->patches.merge);
    else
        multiple = hp_config_whole(config, "spatial_factor", 1, class->multiple);
    bool is_area = hp_processor_read_area(processor, &size);
    if (size.first > size.second)
        hp_config_refuse(config, hp_config_value(config, "max_pixels") ? "max_pixels" : "size",
                         "puts the largest area under the least");
    hp_text_step(processor->chain, "resize --area %.0f,%.0f", size.first, size.second);
    add_multiple(processor->chain, multiple, "");
    return is_area;
}

static double size_divisor(const hp_processor *processor)
{
    double usual =
        hp_config_is_null(processor->config, "size_divisor") ? 1 : processor->class->multiple;
    return hp_config_whole(processor->config, "size_divisor", 1, usual);
}

static bool start_resize(const hp_processor *processor, hp_model_size size)
{
    hp_chain_text *chain = processor->chain;
    switch (processor->class->sizing) {
    case HP_SIZED_PLAINLY:
        return plainly(chain, size);
    case HP_SIZED_CONVNEXT:
        return like_convnext(processor, size);
    case HP_SIZED_DETR:
    case HP_SIZED_MASKFORMER:
    case HP_SIZED_YOLOS:
        return like_detr(processor, size);
    case HP_SIZED_DPT:
        return like_dpt(processor, size);
    case HP_SIZED_GLPN:
        hp_text_step(chain, "resize --scale 1");
        add_multiple(chain, size_divisor(processor), " --round down");
        return true;
    case HP_SIZED_LEVIT:
        return like_levit(chain, size);
    case HP_SIZED_PIXTRAL:
        return like_pixtral(processor, size);
    case HP_SIZED_POOLFORMER:
        return like_poolformer(processor, size);
    case HP_SIZED_PPLCNET:
        return like_pplcnet(processor, size);
    case HP_SIZED_QWEN:
        return like_qwen(processor, size);
    case HP_SIZED_SAM:
        hp_text_step(chain, "resize --fit %.0fx%.0f --round half-up", size.first, size.first);
        return size.form == HP_FORM_LONG;
    case HP_SIZED_TEXTNET:
        hp_text_resize_short(chain, size.first);
        add_multiple(chain, size_divisor(processor), " --round up");
        return size.form == HP_FORM_SHORT;
    case HP_SIZED_VILT:
        hp_text_step(chain, "resize --short %.0f --max-long %.0f --multiple %.0f --round vilt",
                     size.first, floor(1333.0 / 800 * size.first), size_divisor(processor));
        return size.form == HP_FORM_SHORT;
    }
    return false;
}

double hp_processor_filter(const hp_processor *processor)
{
    /* A family passes None on to the back end's resize, whose own default is bilinear. */
    bool none = processor->pieces && hp_config_is_null(processor->config, "resample");
    return hp_config_whole(processor->config, "resample", 0,
                           none ? HP_PIL_BILINEAR : processor->class->resample);
}

void hp_processor_add_filter(const hp_processor *processor)
{
    static const char *const modes[] = {"nearest-exact", "lanczos", "bilinear", "bicubic"};
    hp_config *config = processor->config;
    double filter = hp_processor_filter(processor);
    if (hp_processor_has(processor, HP_ALWAYS_BICUBIC))
        filter = HP_PIL_BICUBIC;
    if (filter > HP_PIL_BICUBIC) {
        hp_config_unsupported(config, "resample");
        return;
    }
    hp_text_add(processor->chain, " --mode %s", modes[(int)filter]);
    if (filter == HP_PIL_NEAREST || !hp_processor_has(processor, HP_RESIZES_FLOATS))
        hp_text_add(processor->chain, " --exact %s", processor->pillow ? "pillow" : "torchvision");
    else if (filter == HP_PIL_LANCZOS)
        hp_config_unsupported(config, "resample");
    else if (hp_processor_has(processor, HP_NO_ANTIALIAS))
        hp_text_add(processor->chain, " --no-antialias --fp32-positions");
}

hp_model_size hp_processor_size(const hp_processor *processor)
{
    hp_config *config = processor->config;
    bool square =
        hp_config_flag(config, "default_to_square", !hp_processor_has(processor, HP_SHORT_SIDE));
    bool always_short = hp_processor_has(processor, HP_ALWAYS_SHORT);
    hp_model_size size =
        hp_config_size(config, "size", square && !always_short, processor->class->size);
    if (size.form == HP_FORM_SHORT_LONG && always_short)
        size = (hp_model_size){HP_FORM_SHORT, size.first, size.first};
    return hp_processor_has(processor, HP_IMAGE_SIZE)
               ? hp_config_size(config, "image_size", true, size)
               : size;
}

static void write_resize(const hp_processor *processor)
{
    hp_model_size size = hp_processor_size(processor);
    if (!start_resize(processor, size))
        hp_config_unsupported(processor->config, "size");
    hp_processor_add_filter(processor);
    if (processor->class->sizing == HP_SIZED_CONVNEXT && size.first < CONVNEXT_SQUASHES_FROM)
        hp_processor_crop(processor, size.first, size.first);
}

static void write_crop(const hp_processor *processor)
{
    hp_config *config = processor->config;
    double side = processor->class->crop;
    hp_model_size usual = {
        processor->class->sizing == HP_SIZED_VILT ? HP_FORM_SHORT : HP_FORM_FIXED, side, side};
    hp_model_size size = hp_config_size(config, "crop_size", true, usual);
    if (!hp_processor_has(processor, HP_MAY_CROP))
        hp_config_unsupported(config, "do_center_crop");
    else if (!size.first)
        hp_config_refuse(config, "do_center_crop", "needs a \"crop_size\"");
    else if (size.form != usual.form)
        hp_config_unsupported(config, "crop_size");
    hp_processor_crop(processor, size.first, size.second);
}

void hp_processor_write_sizing(const hp_processor *processor)
{
    hp_config *config = processor->config;
    if (hp_config_flag(config, "do_resize", !hp_processor_has(processor, HP_RESIZE_OFF)))
        write_resize(processor);
    else
        hp_config_pass_over(config, "size default_to_square image_size max_size crop_pct "
                                    "size_divisor patch_size ensure_multiple_of keep_aspect_ratio "
                                    "resize_short min_pixels max_pixels");
    if (hp_config_flag(config, "do_center_crop", hp_processor_has(processor, HP_CROP_ON)))
        write_crop(processor);
}
