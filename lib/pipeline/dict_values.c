/* The values of a dict's keys. They start as zeros. */
#include <string.h>

#include "pipeline/dict.h"

/* Sets `count` samples from number `first` on to 1. */
static void put_ones(const hp_strided *array, int64_t first, int64_t count)
{
    for (int64_t i = first; array->type == HP_I64 && i < first + count; i++)
        ((int64_t *)array->data)[i] = 1;
    for (int64_t i = first; array->type == HP_I32 && i < first + count; i++)
        ((int32_t *)array->data)[i] = 1;
    for (int64_t i = first; array->type == HP_F32 && i < first + count; i++)
        ((float *)array->data)[i] = 1;
    if (array->type == HP_BOOL)
        memset(array->data + first, 1, count);
}

static void put_sides(const hp_strided *array, int64_t first, hp_sides sides)
{
    ((int64_t *)array->data)[first] = (int64_t)sides.h;
    ((int64_t *)array->data)[first + 1] = (int64_t)sides.w;
}

static void fill_for_picture(const hp_strided *array, hp_key_value value,
                             const hp_dict_picture *picture)
{
    const hp_pieces *pieces = picture->pieces;
    int64_t at = picture->number, items = 0;
    for (const hp_piece *piece = pieces->piece; piece < pieces->piece + pieces->count; piece++)
        items += (int64_t)(piece->grid.w * piece->grid.h);
    const int64_t numbers[] = {[HP_KEY_ONE] = 1,
                               [HP_KEY_NUMBER] = (int64_t)pieces->number,
                               [HP_KEY_ITEMS] = items,
                               [HP_KEY_EXTRA_ITEMS] = items - 1,
                               [HP_KEY_ROWS] = (int64_t)pieces->grid.h,
                               [HP_KEY_COLUMNS] = (int64_t)pieces->grid.w};
    if (value <= HP_KEY_COLUMNS) {
        ((int64_t *)array->data)[at] = numbers[value];
    } else if (value == HP_KEY_FRAME_GRID) {
        put_ones(array, 3 * at, 1);
        put_sides(array, 3 * at + 1, pieces->grid);
    } else if (value == HP_KEY_TILE_MASK) {
        put_ones(array, at * (int64_t)pieces->least_items, items);
    } else {
        put_sides(array, 2 * at,
                  value == HP_KEY_GRID   ? pieces->grid
                  : value == HP_KEY_SIZE ? pieces->size
                                         : picture->input);
    }
}

/* For item number `at`, which has `size` samples here, and lies at `place` in its piece's grid. */
static void fill_for_item(const hp_strided *array, hp_key_value value, int64_t at, int64_t size,
                          const hp_piece *piece, hp_sides place)
{
    int64_t first = at * size, across = (int64_t)piece->cell.w;
    int64_t patches = across * (int64_t)piece->cell.h;
    if (value == HP_KEY_CELL) {
        put_sides(array, first, piece->cell);
    } else if (value == HP_KEY_PRESENT || value == HP_KEY_ROW_MASK) {
        put_ones(array, first, hp_min(patches, size));
    } else if (value == HP_KEY_POSITIONS) {
        int64_t *pair = (int64_t *)array->data + first;
        for (int64_t i = 0; i < size / 2; i++, pair += 2) {
            pair[0] = i < patches ? i % across : -1;
            pair[1] = i < patches ? i / across : -1;
        }
    } else {
        int64_t width = array->dims.size[array->dims.rank - 1];
        int64_t w = hp_clamp((int64_t)(piece->used.w - place.w * piece->cell.w), 0, across);
        int64_t h = (int64_t)fmin(piece->used.h - place.h * piece->cell.h, piece->cell.h);
        for (int64_t y = 0; y < h; y++)
            put_ones(array, first + y * width, w);
    }
}

static void fill_for_items(const hp_model_dict *dict, int entry, const hp_dict_picture *picture)
{
    const hp_strided *array = &dict->arrays[entry];
    const hp_pieces *pieces = picture->pieces;
    hp_key_value value = dict->keys[entry]->value;
    int64_t size = array->stride[dict->item_axis - 1] / hp_type_bytes(array->type);
    int64_t at = picture->first_item;
    for (const hp_piece *piece = pieces->piece; piece < pieces->piece + pieces->count; piece++)
        for (int row = 0; row < piece->grid.h; row++)
            for (int column = 0; column < piece->grid.w; column++)
                fill_for_item(array, value, at++, size, piece, (hp_sides){column, row});
    if (value == HP_KEY_CELL_MASK)
        put_ones(array, at * size, (picture->first_item + array->dims.size[1] - at) * size);
}

void hp_dict_fill(const hp_model_dict *dict, int64_t index)
{
    for (int i = 1; i < dict->entries; i++) {
        hp_key_value value = dict->keys[i]->value;
        if (dict->arrays[i].data && value >= HP_KEY_CELL)
            fill_for_items(dict, i, &dict->pictures[index]);
        else if (dict->arrays[i].data && value >= HP_KEY_ONE)
            fill_for_picture(&dict->arrays[i], value, &dict->pictures[index]);
    }
}
