/* Processors whose crops or borders depend on a picture's size. */
#include "models/families.h"

static const hp_sides single = {1, 1};

/* transformers then fails too, or in its PIL back end makes up a black picture. */
static void fail_if_empty(const hp_processor *processor, bool empty)
{
    if (empty)
        processor->pieces->failure = "it is so small that the model would take an empty crop of it";
}

/* The library has no default for these, outside its processor for text and images. */
static double needed(hp_config *config, const char *key, double value)
{
    if (!value)
        hp_config_refuse(config, key, "is None, but \"do_pan_and_scan\" needs a number; set one");
    return value ? value : 1;
}

/* Pan and scan: the whole picture, and then crops along its long side. */
bool hp_like_gemma3(const hp_processor *processor, hp_sides in)
{
    static const char least_key[] = "pan_and_scan_min_crop_size",
                      most_key[] = "pan_and_scan_max_num_crops",
                      ratio_key[] = "pan_and_scan_min_ratio_to_activate";
    hp_config *config = processor->config;
    if (!hp_config_flag(config, "do_pan_and_scan", false))
        return false;
    double least = needed(config, least_key, hp_config_whole(config, least_key, 1, 0));
    double most = needed(config, most_key, hp_tile_count(processor, most_key, 0));
    double thinnest = needed(config, ratio_key, hp_config_factor(config, ratio_key, 0));
    hp_sides size = hp_fixed_size(processor, false);
    hp_needs_resize(processor);
    hp_add_thumbnail(processor, size);

    double longer = fmax(in.w, in.h), shorter = fmin(in.w, in.h);
    double count = fmin(fmax(fmin(floor(longer / shorter + 0.5), floor(longer / least)), 2), most);
    double length = ceil(longer / count);
    bool scans = longer / shorter >= thinnest && fmin(length, shorter) >= least;
    fail_if_empty(processor, scans && (count - 1) * length >= longer);
    for (int i = 0; scans && i < count; i++) {
        hp_processor piece = hp_add_piece(processor, single, size);
        double at = i * length, rest = fmin(length, longer - at);
        if (in.w >= in.h)
            hp_text_window(piece.chain, at, 0, rest, in.h);
        else
            hp_text_window(piece.chain, 0, at, in.w, rest);
        hp_resize_to(&piece, size);
    }
    processor->pieces->as_items = true;
    return true;
}

/* Perhaps the four quarters, and then the whole picture. Each is sized by itself. */
bool hp_like_idefics2(const hp_processor *processor, hp_sides in)
{
    enum { WHOLE = 4 };
    hp_config *config = processor->config;
    hp_model_size bounds = hp_processor_size(processor);
    if (bounds.form != HP_FORM_SHORT_LONG && bounds.form != HP_FORM_FIXED)
        hp_config_unsupported(config, "size");
    hp_needs_resize(processor);
    hp_sides half = {floor(in.w / 2), floor(in.h / 2)};
    bool splits = hp_config_flag(config, "do_image_splitting", false);
    fail_if_empty(processor, splits && fmin(half.w, half.h) < 1);
    for (int i = splits ? 0 : WHOLE; i <= WHOLE; i++) {
        hp_sides at = {i & 1 ? half.w : 0, i & 2 ? half.h : 0};
        hp_sides part = {i & 1 ? in.w - half.w : half.w, i & 2 ? in.h - half.h : half.h};
        hp_sides size = i == WHOLE ? in : part;
        if (fmax(size.w, size.h) > bounds.second)
            size = hp_canvas_long_side(size, bounds.second);
        size = bounds.form == HP_FORM_FIXED ? (hp_sides){bounds.first, bounds.second}
                                            : hp_sides_at_least(size, bounds.first);
        hp_processor piece = hp_add_piece(processor, single, size);
        if (i < WHOLE)
            hp_text_window(piece.chain, at.w, at.h, part.w, part.h);
        hp_resize_to(&piece, size);
        hp_add_scaling(&piece);
    }
    processor->pieces->as_items = true;
    return true;
}

/* Shrinks the long side to the page's side that lies the same way. */
static hp_sides donut_thumbnail(hp_sides in, hp_sides page)
{
    hp_sides size = {fmin(in.w, page.w), fmin(in.h, page.h)};
    if (size.w == in.w && size.h == in.h)
        return in;
    if (in.h > in.w)
        size.w = floor(in.w * size.h / in.h);
    else if (in.w > in.h)
        size.h = floor(in.h * size.w / in.w);
    return hp_sides_at_least(size, 1);
}

bool hp_like_donut(const hp_processor *processor, hp_sides in)
{
    hp_config *config = processor->config;
    hp_sides page = hp_fixed_size(processor, false);
    if (json_is_array(hp_config_value(config, "size"))) /* this class alone lists the width first */
        page = (hp_sides){page.h, page.w};
    /* For these two, the PIL back end makes the thumbnail with another filter. */
    if (hp_processor_filter(processor) == HP_PIL_NEAREST || hp_config_is_null(config, "resample"))
        hp_config_unsupported(config, "resample");
    if (hp_config_flag(config, "do_align_long_axis", false) &&
        (page.w - page.h) * (in.w - in.h) < 0) {
        in = (hp_sides){in.h, in.w};
        hp_text_step(processor->chain,
                     "warp-grid --homography 0,-1,%.0f,1,0,0,0,0,1 --size %.0fx%.0f --mode nearest",
                     in.w - 1, in.w, in.h);
    }
    if (hp_config_flag(config, "do_resize", true)) {
        double side = fmin(page.w, page.h);
        in = in.w <= in.h ? (hp_sides){side, floor(side * in.h / in.w)}
                          : (hp_sides){floor(side * in.w / in.h), side};
        hp_resize_to(processor, in);
    }
    if (hp_config_flag(config, "do_thumbnail", true)) {
        in = donut_thumbnail(in, page);
        hp_resize_to(processor, in);
    }
    if (hp_config_flag(config, "do_pad", true))
        hp_pad_to(processor, in, page, true, "");
    return true;
}

/* The picture in the middle of a square of the mean colour. */
bool hp_like_janus(const hp_processor *processor, hp_sides in)
{
    hp_config *config = processor->config;
    double side = hp_fixed_size(processor, true).w;
    double least = hp_config_whole(config, "min_size", 1, 14);
    hp_normalization numbers = *processor->class->normalization;
    hp_config_colour(config, "image_mean", numbers.mean);
    double *fill = numbers.mean;
    for (int c = 0; c < 3; c++) {
        if (fill[c] < 0 || fill[c] > 1 || hp_config_is_null(config, "image_mean"))
            hp_config_unsupported(config, "image_mean");
        fill[c] = floor(fill[c] * 255);
    }
    if (hp_config_flag(config, "do_resize", true)) {
        in = hp_sides_rounded(hp_sides_times(in, side / fmax(in.w, in.h)), rint, 1);
        in = hp_sides_at_least(in, least);
        hp_resize_to(processor, in);
    }
    const char *value = hp_parser_print(config->parser, " --value %.0f/255,%.0f/255,%.0f/255",
                                        fill[0], fill[1], fill[2]);
    if (hp_config_flag(config, "do_pad", true) && value)
        hp_pad_to(processor, in, hp_sides_at_least(in, fmax(in.w, in.h)), true, value);
    return true;
}

/* The picture in the corner of a black square. */
bool hp_like_aria(const hp_processor *processor, hp_sides in)
{
    double side = hp_config_whole(processor->config, "max_image_size", 1, 980);
    double least = hp_config_whole(processor->config, "min_image_size", 1, 336);
    if (least > side)
        hp_config_refuse(processor->config, "min_image_size", "is over \"max_image_size\"");
    hp_sides size = hp_sides_rounded(hp_sides_times(in, side / fmax(in.w, in.h)), floor, 1);
    *(in.w >= in.h ? &size.w : &size.h) = side;
    size = hp_sides_at_least(size, least);
    hp_processor piece = hp_add_thumbnail(processor, size);
    hp_pad_to(&piece, size, (hp_sides){side, side}, false, "");
    hp_last_piece(processor)->cell = (hp_sides){side, side};
    return true;
}

/* It crops first, to the share of the short side that "size" is of "crop_size". */
bool hp_like_perceiver(const hp_processor *processor, hp_sides in)
{
    hp_config *config = processor->config;
    if (!hp_config_flag(config, "do_center_crop", true))
        return false;
    double usual = processor->class->crop, shorter = fmin(in.w, in.h);
    hp_sides size = hp_fixed_size(processor, false);
    hp_model_size whole =
        hp_config_size(config, "crop_size", true, (hp_model_size){HP_FORM_FIXED, usual, usual});
    if (whole.form != HP_FORM_FIXED)
        hp_config_unsupported(config, "crop_size");
    processor->chain->least[0] = in.w;
    processor->chain->least[1] = in.h;
    hp_sides crop = {floor(size.w / whole.first * shorter), floor(size.h / whole.second * shorter)};
    fail_if_empty(processor, fmin(crop.w, crop.h) < 1);
    hp_processor_crop(processor, crop.w, crop.h);
    if (hp_config_flag(config, "do_resize", true))
        hp_resize_to(processor, size);
    return true;
}

/* It mirrors up to the next multiple, even from a side that is one already. */
bool hp_like_swin2sr(const hp_processor *processor, hp_sides in)
{
    hp_config *config = processor->config;
    double multiple =
        hp_config_whole(config, "size_divisor", 1, hp_config_whole(config, "pad_size", 1, 8));
    hp_sides canvas = hp_sides_rounded((hp_sides){in.w + 1, in.h + 1}, ceil, multiple);
    if (hp_config_flag(config, "do_pad", true))
        hp_pad_to(processor, in, canvas, false, " --mode symmetric");
    return true;
}
