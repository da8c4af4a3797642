/* Processors that cut a picture into a grid of tiles, mostly with a thumbnail beside them. */
#include "models/families.h"

/* Fills the grid, and follows several tiles with a thumbnail. */
static bool tiles_then_thumbnail(const hp_processor *processor, hp_sides content, hp_sides grid,
                                 hp_sides tile)
{
    hp_needs_resize(processor);
    hp_add_tiles(processor, content, grid, tile);
    if (grid.w * grid.h > 1)
        hp_add_thumbnail(processor, tile);
    return true;
}

static hp_grids read_grids(const hp_processor *processor, bool square)
{
    hp_grids grids = {hp_fixed_size(processor, square), hp_tile_count(processor, "min_patches", 1),
                      hp_tile_count(processor, "max_patches", processor->class->tiles),
                      HP_MAX_TILES};
    if (grids.least > grids.most)
        hp_config_refuse(processor->config, "min_patches", "is over \"max_patches\"");
    return grids;
}

bool hp_like_internvl(const hp_processor *processor, hp_sides in)
{
    if (!hp_config_flag(processor->config, "crop_to_patches", false))
        return false;
    hp_grids grids = read_grids(processor, false);
    hp_sides grid = hp_grid_nearest_ratio(&grids, in, NULL);
    return tiles_then_thumbnail(processor, hp_grid_size(grid, grids.tile), grid, grids.tile);
}

bool hp_like_cohere2(const hp_processor *processor, hp_sides in)
{
    if (!hp_config_flag(processor->config, "crop_to_patches", true))
        return false;
    hp_grids grids = read_grids(processor, true);
    grids.least = 1;
    hp_sides grid = hp_grid_nearest_scale(&grids, in, false, false);
    return tiles_then_thumbnail(processor, hp_grid_size(grid, grids.tile), grid, grids.tile);
}

bool hp_like_docling(const hp_processor *processor, hp_sides in)
{
    hp_grids grids = read_grids(processor, false);
    grids.most_along = 16;
    if (!hp_config_flag(processor->config, "crop_to_patches", true))
        grids.least = grids.most = 1;
    if (hp_config_whole(processor->config, "dense_max_patches", 0, 0))
        hp_config_unsupported(processor->config, "dense_max_patches");
    hp_sides grid = hp_grid_nearest_ratio(&grids, in, NULL);
    return tiles_then_thumbnail(processor, hp_grid_size(grid, grids.tile), grid, grids.tile);
}

/* The long side as given, and the short one made even. */
static hp_sides idefics3_size(hp_sides in, double side)
{
    enum { LONGEST = 4096 };
    hp_sides size = hp_canvas_long_side(in, side);
    double *shorter = in.w >= in.h ? &size.h : &size.w;
    *shorter = fmax(*shorter + fmod(*shorter, 2), 1);
    return fmax(size.w, size.h) > LONGEST ? hp_sides_at_least(hp_canvas_long_side(size, LONGEST), 1)
                                          : size;
}

/* It resizes twice before it cuts, and takes the thumbnail from that result. */
bool hp_like_idefics3(const hp_processor *processor, hp_sides in)
{
    hp_config *config = processor->config;
    hp_model_size size = hp_processor_size(processor);
    hp_model_size most =
        hp_config_size(config, "max_image_size", true, (hp_model_size){HP_FORM_LONG, 364, 364});
    if (most.form != HP_FORM_LONG)
        hp_config_unsupported(config, "max_image_size");
    if (size.form != HP_FORM_LONG && size.form != HP_FORM_FIXED)
        hp_config_unsupported(config, "size");
    hp_sides tile = {most.first, most.first};
    if (hp_config_flag(config, "do_resize", true)) {
        in = size.form == HP_FORM_LONG ? idefics3_size(in, size.first)
                                       : (hp_sides){size.first, size.second};
        hp_resize_to(processor, in);
    }
    double longer = ceil(fmax(in.w, in.h) / tile.w) * tile.w;
    hp_sides canvas = hp_sides_rounded(hp_canvas_long_side(in, longer), ceil, tile.w);
    hp_sides grid = hp_sides_at_least(hp_sides_over(canvas, tile.w), 1);
    bool splits = hp_config_flag(config, "do_image_splitting", true) && grid.w * grid.h > 1;
    if (splits) {
        hp_resize_to(processor, hp_grid_size(grid, tile));
        hp_text_tile(hp_add_piece(processor, grid, tile).chain, tile.w, tile.h);
    }
    hp_add_thumbnail(processor, tile);
    processor->pieces->as_items = true;
    processor->pieces->grid = splits ? grid : (hp_sides){0};
    return true;
}

static hp_sides best_pinpoint(const hp_processor *processor, hp_sides in)
{
    static const char key[] = "image_grid_pinpoints";
    static const hp_sides usual[] = {{672, 336}, {336, 672}, {672, 672}, {336, 1008}, {1008, 336}};
    json_t *list = hp_config_value(processor->config, key);
    /* A class with a number of tiles has every grid up to that along each side. */
    size_t along = (size_t)processor->class->tiles;
    size_t count = list ? json_array_size(list) : along ? along * along : (size_t)HP_COUNT(usual);
    hp_sides best = {1, 1};
    bool valid = count > 0 && count <= HP_MAX_TILES;
    for (size_t i = 0; valid && i < count; i++) {
        hp_sides canvas = {0};
        if (list) {
            json_t *pair = json_array_get(list, i);
            canvas = (hp_sides){json_number_value(json_array_get(pair, 1)),
                                json_number_value(json_array_get(pair, 0))};
            valid = json_array_size(pair) == 2 && fmin(canvas.w, canvas.h) >= 1 &&
                    canvas.w == floor(canvas.w) && canvas.h == floor(canvas.h) &&
                    fmax(canvas.w, canvas.h) <= INT32_MAX;
        } else if (along) {
            size_t column = i % along, row = i / along;
            canvas = hp_sides_times((hp_sides){(double)column + 1, (double)row + 1},
                                    processor->class->size.first);
        } else {
            canvas = usual[i];
        }
        if (valid && (i == 0 || hp_canvas_is_better(canvas, best, in)))
            best = canvas;
    }
    if (!valid)
        hp_config_refuse(processor->config, key, "should list 1 to 1024 pairs like [336, 672]");
    return best;
}

/* Each item then goes through the class's usual resize and crop, which mostly leave it alone. */
bool hp_like_llava_next(const hp_processor *processor, hp_sides in)
{
    hp_model_size size = hp_processor_size(processor);
    double crop = hp_config_is_null(processor->config, "crop_size") ? 0 : processor->class->crop;
    double side = hp_config_size(processor->config, "crop_size", true,
                                 (hp_model_size){HP_FORM_FIXED, crop, crop})
                      .second;
    side = side ? side : size.second;
    if (size.form != HP_FORM_FIXED && size.form != HP_FORM_SHORT)
        hp_config_unsupported(processor->config, "size");
    hp_sides canvas = best_pinpoint(processor, in), content = hp_canvas_fit(in, canvas, ceil);
    hp_sides grid = {ceil(canvas.w / side), ceil(canvas.h / side)};
    hp_processor piece = hp_add_thumbnail(processor, (hp_sides){size.first, size.second});
    hp_processor_write_sizing(&piece);

    /* If tiles do not fill the canvas evenly, those at its edges are smaller. */
    bool even = grid.w * side == canvas.w && grid.h * side == canvas.h;
    double count = even ? 1 : grid.w * grid.h;
    if (count > HP_MAX_TILES)
        processor->pieces->failure = "the model would cut it into over 1024 tiles, the limit";
    for (int i = 0; count <= HP_MAX_TILES && i < count; i++) {
        piece = hp_add_piece(processor, even ? grid : (hp_sides){1, 1}, (hp_sides){side, side});
        hp_resize_to(&piece, content);
        hp_pad_to(&piece, content, canvas, true, "");
        hp_sides at = {fmod(i, grid.w) * side, floor(i / grid.w) * side};
        if (even)
            hp_text_tile(piece.chain, side, side);
        else
            hp_text_window(piece.chain, at.w, at.h, fmin(side, canvas.w - at.w),
                           fmin(side, canvas.h - at.h));
        hp_processor_write_sizing(&piece);
    }
    processor->pieces->as_items = true;
    return true;
}

/* The box for a picture that is to grow no further than to one tile. */
static hp_sides modest_box(hp_sides in, hp_sides tile, hp_sides canvas)
{
    return (hp_sides){fmin(fmax(in.w, tile.w), canvas.w), fmin(fmax(in.h, tile.h), canvas.h)};
}

bool hp_like_mllama(const hp_processor *processor, hp_sides in)
{
    hp_pieces *pieces = processor->pieces;
    int most = hp_tile_count(processor, "max_image_tiles", processor->class->tiles);
    hp_grids grids = {hp_fixed_size(processor, true), 1, most, HP_MAX_TILES};
    hp_sides grid = hp_grid_nearest_scale(&grids, in, false, false);
    hp_sides box = modest_box(in, grids.tile, hp_grid_size(grid, grids.tile));
    hp_needs_resize(processor);
    hp_processor piece = hp_add_tiles(processor, hp_canvas_fit(in, box, floor), grid, grids.tile);
    hp_add_scaling(&piece);
    pieces->least_items = most;
    /* The grid's place, from 1, among all grids by their rows and then their columns. */
    int place = (int)grid.w;
    for (int rows = 1; rows < grid.h; rows++)
        place += most / rows;
    pieces->number = place;
    return true;
}

/* transformers holds a side that the canvas limits in a tensor, and so computes with it in fp32.
 * `single_x` and `single_y` say which sides those are. */
static hp_sides llama4_fit(hp_sides in, hp_sides box, bool single_x, bool single_y)
{
    double x = box.w / in.w, y = box.h / in.h;
    if (single_x || single_y ? (float)x < (float)y : x < y)
        box.h = fmin(floor(single_x ? (float)in.h * (float)x : in.h * x), box.h);
    else
        box.w = fmin(floor(single_y ? (float)in.w * (float)y : in.w * y), box.w);
    return hp_sides_at_least(box, 1);
}

bool hp_like_llama4(const hp_processor *processor, hp_sides in)
{
    hp_grids grids = {hp_fixed_size(processor, true), 1,
                      hp_tile_count(processor, "max_patches", processor->class->tiles),
                      HP_MAX_TILES};
    bool fills = hp_config_flag(processor->config, "resize_to_max_canvas", false);
    hp_sides grid = hp_grid_nearest_scale(&grids, in, fills, true);
    hp_sides canvas = hp_grid_size(grid, grids.tile);
    hp_sides content = llama4_fit(in, fills ? canvas : modest_box(in, grids.tile, canvas),
                                  fills || canvas.w < in.w, fills || canvas.h < in.h);
    return tiles_then_thumbnail(processor, content, grid, grids.tile);
}

/* The model keeps every second of the `side` patches along each tile. Returns how many it keeps of
 * the first `used` along a row of tiles. */
static double halved(double used, double side)
{
    return floor(used / side) * ceil(side / 2) + ceil(fmod(used, side) / 2);
}

/* Its thumbnail comes first, and is made of the padded and normalized picture. */
bool hp_like_phi4(const hp_processor *processor, hp_sides in)
{
    enum { THUMBNAIL_TOKENS = 256 + 1 + 16 };
    hp_config *config = processor->config;
    hp_pieces *pieces = processor->pieces;
    hp_grids grids = {hp_fixed_size(processor, true), 1,
                      hp_tile_count(processor, "dynamic_hd", processor->class->tiles),
                      HP_MAX_TILES};
    double patch = hp_config_whole(config, "patch_size", 1, 14), side = floor(grids.tile.w / patch);
    double filter = hp_processor_filter(processor);
    if (side < 1)
        hp_config_refuse(config, "patch_size", "is larger than a tile");
    if (filter != HP_PIL_BILINEAR && filter != HP_PIL_BICUBIC)
        hp_config_unsupported(config, "resample");
    if (!hp_config_flag(config, "do_rescale", true)) /* the thumbnail's bound would not hold */
        hp_config_unsupported(config, "do_rescale");
    hp_sides grid = {ceil(in.w / grids.tile.w), ceil(in.h / grids.tile.h)};
    bool tied = false;
    if (grid.w * grid.h > grids.most)
        grid = hp_grid_nearest_ratio(&grids, in, &tied);
    hp_fail_if_tied(processor, tied);
    hp_sides canvas = hp_grid_size(grid, grids.tile), content = hp_canvas_fit(in, canvas, floor);
    hp_text_resize(processor->chain, content.w, content.h);
    hp_text_add(processor->chain, " --mode bilinear --exact torchvision");
    hp_pad_to(processor, content, canvas, false, " --value 1");
    hp_add_scaling(processor);

    hp_sides cell = {side, side};
    hp_chain_text *thumbnail = hp_add_piece(processor, (hp_sides){1, 1}, cell).chain;
    hp_text_resize(thumbnail, grids.tile.w, grids.tile.h);
    hp_text_add(thumbnail, " --mode %s --no-antialias",
                filter == HP_PIL_BICUBIC ? "bicubic" : "bilinear");
    hp_text_tile(hp_add_piece(processor, grid, cell).chain, grids.tile.w, grids.tile.h);
    hp_sides *used = &hp_last_piece(processor)->used;
    used->w = fmax(used->w - floor((canvas.w - content.w) / patch), 0);
    used->h = fmax(used->h - floor((canvas.h - content.h) / patch), 0);
    /* Each row of tokens ends with one more. */
    double across = halved(used->w, side);
    pieces->number = THUMBNAIL_TOKENS + (across + (across > 0)) * halved(used->h, side);
    pieces->size = canvas;
    pieces->as_items = true;
    return true;
}
