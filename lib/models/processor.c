#include "models/processor.h"

#include <string.h>

#include "models/processor_parts.h"

static bool pads(const hp_processor *processor)
{
    hp_config *config = processor->config;
    hp_sizing sizing = processor->class->sizing;
    bool usual = hp_processor_has(processor, HP_PAD_ON);
    if (usual && (sizing == HP_SIZED_DETR || sizing == HP_SIZED_YOLOS))
        usual = hp_config_flag(config, "pad_and_return_pixel_mask", usual);
    return hp_config_flag(config, "do_pad", usual) || hp_processor_has(processor, HP_ALWAYS_PADS);
}

/* Without a size, do_pad only brings the pictures of a list to one size. Returns whether it pads to
 * a size. */
static bool write_padding(const hp_processor *processor, bool on)
{
    const hp_processor_class *class = processor->class;
    hp_config *config = processor->config;
    if (on && hp_processor_has(processor, HP_OWN_PADDING))
        hp_config_unsupported(config, "do_pad");
    if (class->sizing == HP_SIZED_DPT) {
        double multiple = hp_config_whole(config, "size_divisor", 1, class->multiple);
        if (on && multiple > 1)
            hp_text_step(processor->chain, "pad --multiple %.0f", multiple);
    }
    if (!on || hp_config_is_null(config, "pad_size"))
        return false;
    hp_model_size size = hp_config_size(config, "pad_size", true,
                                        (hp_model_size){HP_FORM_FIXED, class->pad, class->pad});
    if (!size.first)
        return false;
    if (size.form != HP_FORM_FIXED || !hp_processor_has(processor, HP_MAY_PAD))
        hp_config_unsupported(config, "pad_size");
    hp_text_step(processor->chain, "pad --to %.0fx%.0f --anchor top-left", size.first, size.second);
    return true;
}

/* Returns how many patches are merged along each side. */
static double write_patches(const hp_processor *processor)
{
    const hp_processor_class *class = processor->class;
    hp_config *config = processor->config;
    double size = hp_config_whole(config, "patch_size", 1, class->patches.size);
    double merge = hp_config_whole(config, "merge_size", 1, class->patches.merge);
    double repeat = hp_config_whole(config, "temporal_patch_size", 1, class->patches.repeat);
    if (hp_processor_has(processor, HP_PATCHES_AS_ITEMS)) {
        if (repeat > 1)
            hp_config_unsupported(config, "temporal_patch_size");
        hp_text_tile(processor->chain, size, size);
        return merge;
    }
    hp_text_step(processor->chain, "patchify --size %.0f", size);
    if (merge > 1 && !hp_processor_has(processor, HP_ROWS_OF_PATCHES))
        hp_text_add(processor->chain, " --merge %.0f", merge);
    if (repeat > 1)
        hp_text_add(processor->chain, " --repeat %.0f", repeat);
    if (hp_processor_has(processor, HP_CHANNELS_LAST))
        hp_text_add(processor->chain, " --channels-last");
    return merge;
}

static void check_other_keys(const hp_processor_class *class, hp_config *config)
{
    /* These are for labels and masks, for the library's own records, for what Image.convert("RGB")
     * has settled, or for steps that are read only if they are on. */
    hp_config_pass_over(config, "_* mask_* do_reduce_labels do_convert_annotations do_convert_rgb "
                                "image_mean image_std rescale_factor crop_size pad_size resample");
    if (class->harmless)
        hp_config_pass_over(config, class->harmless);
    /* A model that also takes audio keeps the settings for that in the same file. */
    if (json_object_get(config->keys, "sampling_rate"))
        hp_config_pass_over(
            config, "audio_* feature_size input_scale_factor padding_side padding_value per_bin_*");
    hp_config_check_rest(config);
}

bool hp_processor_cut(const hp_model *model, hp_config *config, hp_sides size, hp_pieces *pieces)
{
    hp_processor processor = {model->class, config, model->pillow, &pieces->common, pieces};
    return model->class->family && model->class->family(&processor, size);
}

void hp_processor_write(hp_model *model, hp_config *config, hp_chain_text *chain)
{
    const hp_processor_class *class = model->class;
    model->pillow |= !!(class->traits & HP_ONLY_PIL);
    hp_processor processor = {class, config, model->pillow, chain};
    if (model->pillow && hp_processor_has(&processor, HP_NO_PIL))
        hp_refuse(config->parser, "%.200s: %s has no PIL back end; leave out --exact pillow",
                  config->path, config->owner);
    if (strcmp(hp_config_text(config, "data_format", "channels_first"), "channels_first") != 0)
        hp_config_unsupported(config, "data_format");
    bool bgr = hp_processor_has(&processor, HP_BGR);
    if (hp_processor_has(&processor, HP_BGR_IS_SETTING))
        bgr = hp_config_flag(config, "do_flip_channel_order", bgr);

    hp_piece first;
    hp_pieces trial = {{config->parser}, &first};
    model->by_size = hp_processor_cut(model, config, (hp_sides){640, 480}, &trial);
    model->cuts_patches = trial.patches;
    if (!model->by_size)
        hp_processor_write_sizing(&processor);
    bool floats = trial.scaled || hp_processor_write_scaling(&processor, bgr);
    bool padded = pads(&processor);
    model->pads_picture = !model->by_size && write_padding(&processor, padded);
    model->pads_list = padded && class->sizing != HP_SIZED_DPT &&
                       hp_processor_has(&processor, HP_MAY_PAD | HP_PAD_ON | HP_ALWAYS_PADS);
    model->grid_asked = model->by_size && hp_config_flag(config, "return_row_col_info", false);
    /* Without scaling, these classes give bytes or floats, by the back end and the padding. */
    if (!floats && (class->patches.size || model->by_size))
        hp_config_unsupported(config, "do_rescale");
    if (class->patches.size)
        model->merge = write_patches(&processor);
    if (!chain->text)
        hp_text_step(chain, "convert-fp32");
    hp_text_add(chain, " --channels %s" HP_LIKE_IMAGE_OPEN "%s", bgr ? "bgr" : "rgb",
                floats ? "" : " --depth 8");
    check_other_keys(class, config);
}
