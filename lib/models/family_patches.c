/* Processors that size a picture to a budget of patches. */
#include "models/families.h"

/* What the relatives of Qwen2-VL have in common. Their patches are cut by hp_processor_write. */
typedef struct {
    double patch, block; /* the sides of a patch, and of those that are merged */
    double least, most;  /* pixels */
} budget;

static budget read_budget(const hp_processor *processor)
{
    hp_config *config = processor->config;
    const hp_processor_class *class = processor->class;
    double patch = hp_config_whole(config, "patch_size", 1, class->patches.size);
    hp_model_size area = hp_processor_size(processor);
    if (!hp_processor_read_area(processor, &area))
        hp_config_unsupported(config, "size");
    hp_needs_resize(processor);
    return (budget){patch, patch * hp_config_whole(config, "merge_size", 1, class->patches.merge),
                    area.first, area.second};
}

static bool resize_to_blocks(const hp_processor *processor, budget limits, hp_sides size)
{
    size = hp_sides_at_least(size, limits.block);
    hp_resize_to(processor, size);
    processor->pieces->grid = hp_sides_over(size, limits.patch);
    return true;
}

static bool resize_by_area(const hp_processor *processor, budget limits, hp_sides in)
{
    hp_sides near = hp_sides_rounded(in, rint, limits.block);
    return resize_to_blocks(processor, limits,
                            hp_sides_by_area(in, near, limits.least, limits.most, limits.block));
}

/* A small max_pixels can lie under the config's least area, which resize --area does not take. */
bool hp_like_qwen(const hp_processor *processor, hp_sides in)
{
    hp_model_size area = hp_processor_size(processor);
    return hp_processor_read_area(processor, &area) && area.first > area.second &&
           resize_by_area(processor, read_budget(processor), in);
}

/* The next three differ in how they first enlarge a picture that is narrower than a block. */

bool hp_like_glm(const hp_processor *processor, hp_sides in)
{
    hp_config *config = processor->config;
    budget limits = read_budget(processor);
    double frames =
        hp_config_whole(config, "temporal_patch_size", 1, processor->class->patches.repeat);
    double expanded =
        processor->class->multiple ? hp_config_whole(config, "patch_expand_factor", 1, 1) : 1;
    limits.block *= processor->pillow ? 1 : expanded; /* the PIL back end overlooks it */
    /* Its bounds count the pixels of all frames. Only a power of two divides them exactly. */
    int exponent;
    if (frexp(frames, &exponent) != 0.5)
        hp_config_unsupported(config, "temporal_patch_size");
    limits.least /= frames;
    limits.most /= frames;
    if (fmin(in.w, in.h) < limits.block)
        in = hp_sides_rounded(hp_sides_times(in, limits.block / fmin(in.w, in.h)), floor, 1);
    return resize_by_area(processor, limits, in);
}

bool hp_like_paddle(const hp_processor *processor, hp_sides in)
{
    budget limits = read_budget(processor);
    if (in.h < limits.block)
        in = (hp_sides){rint(in.w * limits.block / in.h), limits.block};
    if (in.w < limits.block)
        in = (hp_sides){limits.block, rint(in.h * limits.block / fmax(in.w, 1))};
    return resize_by_area(processor, limits, in);
}

bool hp_like_ovis(const hp_processor *processor, hp_sides in)
{
    enum { THINNEST = 200 };
    budget limits = read_budget(processor);
    double *shorter = in.h < in.w ? &in.h : &in.w, *longer = in.h < in.w ? &in.w : &in.h;
    if (*shorter < limits.block) {
        *longer = rint(limits.block / *shorter * *longer);
        *shorter = limits.block;
    } else {
        *longer = fmin(*longer, THINNEST * *shorter);
    }
    return resize_by_area(processor, limits, in);
}

/* Its bounds are on the sides, and it then halves them. */
bool hp_like_glm_image(const hp_processor *processor, hp_sides in)
{
    budget limits = read_budget(processor);
    double shortest = rint(sqrt(limits.least)), longest = rint(sqrt(limits.most));
    double scale = fmax(shortest / fmin(in.w, in.h), 1);
    if (fmax(in.w, in.h) * scale > longest)
        scale = longest / fmax(in.w, in.h);
    hp_sides half = {floor(in.w / 2), floor(in.h / 2)};
    hp_sides size = hp_sides_rounded(hp_sides_times(half, scale), rint, limits.block);
    size = hp_sides_at_least(size, limits.block);
    double excess = fmax(size.w, size.h) / longest;
    if (excess > 1)
        size = hp_sides_rounded(hp_sides_over(size, excess), floor, limits.block);
    return resize_to_blocks(processor, limits, size);
}

/* It never enlarges, and pads to whole blocks. */
bool hp_like_kimi(const hp_processor *processor, hp_sides in)
{
    hp_config *config = processor->config;
    const hp_processor_class *class = processor->class;
    double patch = hp_config_whole(config, "patch_size", 1, class->patches.size);
    double block = patch * hp_config_whole(config, "merge_size", 1, class->patches.merge);
    double most = hp_config_whole(config, "max_patches", 1, 16384);
    hp_model_size along = hp_processor_size(processor);
    if (along.form != HP_FORM_BOX || along.first != along.second)
        hp_config_unsupported(config, "size");
    hp_needs_resize(processor);
    double longest = along.first * patch;
    double count = fmax(floor(in.w / patch), 1) * fmax(floor(in.h / patch), 1);
    double scale = fmin(fmin(sqrt(most / count), longest / fmax(in.w, in.h)), 1);
    hp_sides size = hp_sides_at_least(hp_sides_rounded(hp_sides_times(in, scale), floor, 1), 1);
    hp_sides canvas = hp_sides_rounded(size, ceil, block);
    hp_resize_to(processor, size);
    hp_pad_to(processor, size, canvas, false, "");
    processor->pieces->grid = hp_sides_over(canvas, patch);
    return true;
}

/* Ends the last piece, whose items have `size`, as rows of patches that hold P,P,C. Rows of zeros
 * follow, up to `rows`. */
static bool end_in_patches(const hp_processor *piece, hp_sides size, double patch, double rows)
{
    hp_add_scaling(piece);
    hp_text_step(piece->chain, "patchify --size %.0f --channels-last", patch);
    if (rows)
        hp_text_add(piece->chain, " --rows %.0f", rows);
    hp_last_piece(piece)->cell = hp_sides_over(size, patch);
    piece->pieces->rows = rows;
    piece->pieces->patches = true;
    return true;
}

static hp_sides in_whole_patches(hp_sides in, double scale, double patch)
{
    return hp_sides_at_least(hp_sides_rounded(hp_sides_times(in, scale), ceil, patch), patch);
}

/* It bisects for the largest scale within the budget. The bounds and the end are the library's. */
bool hp_like_siglip2(const hp_processor *processor, hp_sides in)
{
    double patch = hp_config_whole(processor->config, "patch_size", 1, 16);
    double most = hp_config_whole(processor->config, "max_num_patches", 1, 256);
    double low = 1e-5 / 10, high = 100;
    while (high - low >= 1e-5) {
        double scale = (low + high) / 2;
        hp_sides grid = hp_sides_over(in_whole_patches(in, scale, patch), patch);
        *(grid.w * grid.h <= most ? &low : &high) = scale;
    }
    hp_needs_resize(processor);
    hp_sides size = in_whole_patches(in, low, patch);
    hp_processor piece = hp_add_thumbnail(processor, size);
    return end_in_patches(&piece, size, patch, most);
}

/* A token is a block of patches. With `whole_blocks`, each block is one row. */
static bool cut_for_gemma4(const hp_processor *processor, hp_sides in, bool whole_blocks)
{
    hp_config *config = processor->config;
    double patch = hp_config_whole(config, "patch_size", 1, 16);
    double pooled = hp_config_whole(config, "pooling_kernel_size", 1, 3), block = pooled * patch;
    double tokens = hp_config_whole(config, "max_soft_tokens", 1, 280);
    double scale = sqrt(tokens * block * block / (in.w * in.h));
    hp_sides size = hp_sides_rounded(hp_sides_times(in, scale), floor, block);
    if (size.h == 0)
        size.w = fmin(floor(in.w / in.h), tokens) * block;
    else if (size.w == 0)
        size.h = fmin(floor(in.h / in.w), tokens) * block;
    size = hp_sides_at_least(size, block);
    if (!processor->pillow && hp_processor_filter(processor) == HP_PIL_NEAREST)
        hp_config_unsupported(config, "resample"); /* which is not nearest-exact here */
    hp_needs_resize(processor);
    processor->pieces->number = size.w / block * (size.h / block);
    hp_processor piece = hp_add_thumbnail(processor, size);
    return whole_blocks ? end_in_patches(&piece, size, block, tokens)
                        : end_in_patches(&piece, size, patch, tokens * pooled * pooled);
}

bool hp_like_gemma4(const hp_processor *processor, hp_sides in)
{
    return cut_for_gemma4(processor, in, false);
}

bool hp_like_gemma4_unified(const hp_processor *processor, hp_sides in)
{
    return cut_for_gemma4(processor, in, true);
}

/* A picture that is far over the budget becomes tiles, and then a thumbnail within it. */
bool hp_like_lfm2(const hp_processor *processor, hp_sides in)
{
    hp_config *config = processor->config;
    hp_pieces *pieces = processor->pieces;
    double patch = hp_config_whole(config, "encoder_patch_size", 1, 16);
    double block = patch * hp_config_whole(config, "downsample_factor", 1, 2);
    double least = hp_config_whole(config, "min_image_tokens", 1, 64) * block * block;
    double most = hp_config_whole(config, "max_image_tokens", 1, 256) * block * block;
    double tolerance = hp_config_factor(config, "max_pixels_tolerance", 2);
    double side = hp_config_whole(config, "tile_size", 1, 512);
    bool splits = hp_config_flag(config, "do_image_splitting", true);
    bool thumbnail = hp_config_flag(config, "use_thumbnail", true);
    hp_grids grids = {{side, side},
                      hp_tile_count(processor, "min_tiles", 2),
                      hp_tile_count(processor, "max_tiles", 10),
                      HP_MAX_TILES};
    if (splits && grids.least > grids.most)
        hp_config_refuse(config, "min_tiles", "is over \"max_tiles\"");
    if (splits && fmod(side, patch) != 0)
        hp_config_refuse(config, "tile_size", "is no multiple of \"encoder_patch_size\"");
    double rows = fmax(most, splits ? side * side : 0) / (patch * patch);
    rows = hp_config_flag(config, "do_pad", true) ? rows : 0;

    hp_sides near = hp_sides_rounded(in, rint, block), seen = hp_sides_at_least(near, patch);
    pieces->size = hp_sides_by_area(in, hp_sides_at_least(near, block), least, most, block);
    pieces->size = hp_sides_at_least(pieces->size, block);
    pieces->as_items = true;
    if (splits && grids.most > 1 && seen.w * seen.h > most * tolerance) {
        bool tied;
        hp_sides grid = hp_grid_nearest_ratio(&grids, in, &tied);
        hp_fail_if_tied(processor, tied);
        hp_processor tiles =
            hp_add_tiles(processor, hp_grid_size(grid, grids.tile), grid, grids.tile);
        end_in_patches(&tiles, grids.tile, patch, rows);
        if (!thumbnail || grid.w * grid.h == 1)
            return true;
    }
    hp_processor piece = hp_add_thumbnail(processor, pieces->size);
    return end_in_patches(&piece, pieces->size, patch, rows);
}
