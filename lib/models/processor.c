#include "models/processor.h"

#include <string.h>

#include "models/processor_parts.h"

/* Keys that any class may have. They are for labels and masks, for the library's own records, for
 * what Image.convert("RGB") has settled, or for steps that are read only if they are on. */
#define HARMLESS                                                                                   \
    "_* mask_* do_reduce_labels do_convert_annotations do_convert_rgb image_mean image_std "       \
    "rescale_factor crop_size pad_size"

static bool pads(const hp_processor *processor)
{
    hp_config *config = processor->config;
    hp_sizing sizing = processor->class->sizing;
    bool usual = hp_processor_has(processor, HP_PAD_ON);
    if (usual && (sizing == HP_SIZED_DETR || sizing == HP_SIZED_YOLOS))
        usual = hp_config_flag(config, "pad_and_return_pixel_mask", usual);
    return hp_config_flag(config, "do_pad", usual) || sizing == HP_SIZED_MASKFORMER;
}

/* Without a size, do_pad only brings the images of a batch to one size. */
static void write_padding(const hp_processor *processor)
{
    const hp_processor_class *class = processor->class;
    hp_config *config = processor->config;
    bool on = pads(processor);
    if (on && hp_processor_has(processor, HP_OWN_PADDING))
        hp_config_unsupported(config, "do_pad");
    if (class->sizing == HP_SIZED_DPT) {
        double multiple = hp_config_whole(config, "size_divisor", 1, class->multiple);
        if (on && multiple > 1)
            hp_text_step(processor->chain, "pad --multiple %.0f", multiple);
    }
    if (!on || hp_config_is_null(config, "pad_size"))
        return;
    hp_model_size size = hp_config_size(config, "pad_size", true,
                                        (hp_model_size){HP_FORM_FIXED, class->pad, class->pad});
    if (!size.first)
        return;
    if (size.form != HP_FORM_FIXED || !hp_processor_has(processor, HP_MAY_PAD))
        hp_config_unsupported(config, "pad_size");
    hp_text_step(processor->chain, "pad --to %.0fx%.0f --anchor top-left", size.first, size.second);
}

static void write_patches(const hp_processor *processor)
{
    const hp_processor_class *class = processor->class;
    hp_config *config = processor->config;
    double merge = hp_config_whole(config, "merge_size", 1, class->patches.merge);
    double repeat = hp_config_whole(config, "temporal_patch_size", 1, class->patches.repeat);
    hp_text_step(processor->chain, "patchify --size %.0f",
                 hp_config_whole(config, "patch_size", 1, class->patches.size));
    if (merge > 1 && !hp_processor_has(processor, HP_ROWS_OF_PATCHES))
        hp_text_add(processor->chain, " --merge %.0f", merge);
    if (repeat > 1)
        hp_text_add(processor->chain, " --repeat %.0f", repeat);
}

void hp_processor_write(const hp_processor_class *class, hp_config *config, bool pillow,
                        hp_chain_text *chain)
{
    hp_processor processor = {class, config, pillow, chain};
    if (pillow && hp_processor_has(&processor, HP_NO_PIL))
        hp_refuse(config->parser, "%.200s: %s has no PIL back end; leave out --exact pillow",
                  config->path, config->owner);
    if (strcmp(hp_config_text(config, "data_format", "channels_first"), "channels_first") != 0)
        hp_config_unsupported(config, "data_format");
    bool bgr = hp_processor_has(&processor, HP_BGR);
    if (hp_processor_has(&processor, HP_BGR_IS_SETTING))
        bgr = hp_config_flag(config, "do_flip_channel_order", bgr);

    hp_processor_write_sizing(&processor);
    bool floats = hp_processor_write_scaling(&processor, bgr);
    write_padding(&processor);
    if (class->patches.size) {
        if (!floats) /* the back ends then differ in the result's type */
            hp_config_unsupported(config, "do_rescale");
        write_patches(&processor);
    }
    if (!chain->text)
        hp_text_step(chain, "convert-fp32");
    hp_text_add(chain, " --channels %s --no-orient%s", bgr ? "bgr" : "rgb",
                floats ? "" : " --depth 8");

    const char *harmless =
        hp_parser_print(config->parser, HARMLESS " %s", class->harmless ? class->harmless : "");
    hp_config_check_rest(config, harmless);
}
