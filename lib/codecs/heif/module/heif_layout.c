#include "codecs/heif/module/heif_layout.h"

#include <string.h>

#include "codecs/reader.h"

enum { MAX_NESTING = 4, MAX_PARTS = 1 << 18, MAX_LAYERS = 16 };

typedef struct {
    const hp_heif_file *file;
    hp_heif_layout *layout;
    hp_heif_tile **end;
    int64_t max_pixels, pixels_left, parts_left;
    hp_arena *arena;
    hp_error *error;
} builder;

/* Where an item goes. */
typedef struct {
    hp_heif_tile tile;
    int nesting;
    bool layered; /* it is in an overlay */
} place;

static bool add_tile(builder *to, hp_heif_tile tile)
{
    hp_heif_tile *added = hp_arena_alloc(to->arena, 1, sizeof tile, to->error);
    if (!added)
        return false;
    *added = tile;
    *to->end = added;
    to->end = &added->next;
    return true;
}

static bool add_coded(builder *to, const hp_heif_item *item, hp_heif_tile tile)
{
    if (item->is_predicted)
        return hp_heic_unsupported(to->error, "a picture that is predicted from another");
    if (!hp_heif_property(item, "hvcC").size)
        return hp_heic_corrupt(to->error, "a picture has no HEVC parameters");
    to->pixels_left -= tile.width * tile.height;
    if (to->pixels_left < 0)
        return hp_heic_unsupported(to->error, "parts that are far larger than its picture");
    if (!tile.is_alpha && !to->layout->first_coded)
        to->layout->first_coded = item;
    tile.item = item;
    return add_tile(to, tile);
}

static bool find_frame(builder *to, const hp_heif_item *item, hp_heif_frame *frame)
{
    if (!item || !hp_heif_frame_of(item, frame))
        return hp_heic_corrupt(to->error, "a picture is missing, or has no size");
    return hp_shape_check(&(hp_shape){1, 1, 1, frame->height, frame->width}, to->max_pixels,
                          "input", to->error);
}

static bool add_part(builder *to, const hp_heif_item *item, place at);

/* NOLINTBEGIN(misc-no-recursion): MAX_NESTING bounds it */
static bool add_grid(builder *to, hp_bytes parts, hp_bytes data, place at)
{
    hp_take(&data, 2); /* a version and flags */
    int64_t rows = (int64_t)hp_take(&data, 1) + 1;
    int64_t columns = (int64_t)hp_take(&data, 1) + 1;
    hp_heif_frame cell;
    if (!find_frame(to, hp_heif_take_item(to->file, &(hp_bytes){parts.data, parts.size}), &cell))
        return false;
    int64_t width = cell.columns.end - cell.columns.first, height = cell.rows.end - cell.rows.first;
    if (parts.size != rows * columns * to->file->id_bytes || columns * width < at.tile.width ||
        rows * height < at.tile.height)
        return hp_heic_corrupt(to->error, "its tiles do not fill their grid");
    for (int64_t i = 0; i < rows * columns; i++) {
        place part = at;
        part.tile.x += i % columns * width;
        part.tile.y += i / columns * height;
        part.tile.width = width;
        part.tile.height = height;
        if (!add_part(to, hp_heif_take_item(to->file, &parts), part))
            return false;
    }
    return true;
}

static bool add_overlay(builder *to, hp_bytes parts, hp_bytes data, place at)
{
    int bytes = hp_take(&data, 2) & 1 ? 4 : 2;
    hp_heif_tile background = at.tile;
    for (int c = 0; c < 3; c++)
        background.colour[c] = (uint16_t)hp_take(&data, 2);
    hp_take_bytes(&data, 2 + 2 * bytes); /* the background's alpha, and its size */
    if (!add_tile(to, background))
        return false;
    at.layered = true;
    at.tile.width = at.tile.height = 0;
    while (parts.size) {
        place part = at;
        for (int axis = 0; axis < 2; axis++) {
            uint64_t offset = hp_take(&data, bytes);
            *(axis ? &part.tile.y : &part.tile.x) += bytes == 2 ? (int16_t)offset : (int32_t)offset;
        }
        if (!add_part(to, hp_heif_take_item(to->file, &parts), part))
            return false;
    }
    return true;
}

/* Adds what `frame` shows of `item`, with the top left corner of that `at`. */
static bool add_picture(builder *to, const hp_heif_item *item, const hp_heif_frame *frame, place at)
{
    hp_heif_tile *tile = &at.tile;
    int64_t width = frame->columns.end - frame->columns.first;
    int64_t height = frame->rows.end - frame->rows.first;
    tile->columns = hp_overlap(tile->columns, (hp_range){tile->x, tile->x + width});
    tile->rows = hp_overlap(tile->rows, (hp_range){tile->y, tile->y + height});
    tile->x -= frame->columns.first;
    tile->y -= frame->rows.first;
    tile->width = frame->width;
    tile->height = frame->height;
    if (tile->columns.first >= tile->columns.end || tile->rows.first >= tile->rows.end)
        return true;
    if (strcmp(item->type, "hvc1") == 0)
        return add_coded(to, item, *tile);
    hp_bytes parts = item->parts, data;
    if (++at.nesting > MAX_NESTING)
        return hp_heic_unsupported(to->error, "pictures nested many times within each other");
    if (strcmp(item->type, "iden") == 0) /* another picture, to be cropped or turned */
        return add_part(to, hp_heif_take_item(to->file, &parts), at);
    bool grid = strcmp(item->type, "grid") == 0;
    if (!grid && strcmp(item->type, "iovl") != 0)
        return hp_heic_unsupported(to->error, "a picture that is not coded as HEVC");
    hp_arena passing = {0};
    bool ok = hp_heif_read(to->file, item, &passing, &data, to->error) &&
              (grid ? add_grid : add_overlay)(to, parts, data, at);
    hp_arena_free(&passing);
    return ok;
}

static bool add_with_alpha(builder *to, const hp_heif_item *item, const hp_heif_frame *frame,
                           place at)
{
    if (!add_picture(to, item, frame, at))
        return false;
    if (!item->alpha || at.tile.is_alpha)
        return true;
    if (at.layered)
        return hp_heic_unsupported(to->error, "translucent layers");
    hp_heif_frame own;
    if (!find_frame(to, item->alpha, &own))
        return false;
    /* Some writers crop and turn only the colours, and mean that for the alpha too. */
    if (own.width == frame->width && own.height == frame->height)
        own = *frame;
    if (own.columns.end - own.columns.first != frame->columns.end - frame->columns.first ||
        own.rows.end - own.rows.first != frame->rows.end - frame->rows.first)
        return hp_heic_unsupported(to->error, "alpha of another size than its picture");
    to->layout->alpha = at.tile.is_alpha = true;
    to->layout->premultiplied |= item->premultiplied;
    return add_picture(to, item->alpha, &own, at);
}

/* The part must fill the size of `at`, so that no pixel is left unset. */
static bool add_part(builder *to, const hp_heif_item *item, place at)
{
    hp_heif_frame frame;
    if (!find_frame(to, item, &frame))
        return false;
    if (frame.orientation != 1 || --to->parts_left < 0)
        return hp_heic_unsupported(to->error, "parts that are turned, or too many");
    if (frame.columns.end - frame.columns.first < at.tile.width ||
        frame.rows.end - frame.rows.first < at.tile.height)
        return hp_heic_corrupt(to->error, "its parts do not fill its picture");
    return add_with_alpha(to, item, &frame, at);
}
/* NOLINTEND(misc-no-recursion) */

bool hp_heif_lay_out(const hp_heif_file *file, int64_t max_pixels, hp_arena *arena,
                     hp_heif_layout *layout, hp_error *error)
{
    enum { ORDINARY_TILE_PIXELS = 2048 * 2048 };
    *layout = (hp_heif_layout){0};
    builder to = {file, layout, &layout->tiles, max_pixels, 0, MAX_PARTS, arena, error};
    const hp_heif_frame *frame = &layout->frame;
    if (!find_frame(&to, file->primary, &layout->frame))
        return false;
    to.pixels_left = MAX_LAYERS * hp_max(frame->width * frame->height, ORDINARY_TILE_PIXELS);
    place whole = {.tile = {.columns = {0, frame->columns.end - frame->columns.first},
                            .rows = {0, frame->rows.end - frame->rows.first}}};
    if (!add_with_alpha(&to, file->primary, frame, whole))
        return false;
    return layout->first_coded || hp_heic_corrupt(error, "it has no coded picture");
}
