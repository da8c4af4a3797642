/* Where the coded pictures of a HEIC lie in its primary one. That may be a grid or an overlay of
 * others, and its alpha is a picture of its own, which may be one too. */
#ifndef HP_CODECS_HEIF_MODULE_HEIF_LAYOUT_H
#define HP_CODECS_HEIF_MODULE_HEIF_LAYOUT_H

#include "codecs/heif/heif_boxes.h"

/* Places are in the primary picture, cropped but not turned. */
typedef struct hp_heif_tile {
    struct hp_heif_tile *next; /* which is drawn later */
    const hp_heif_item *item;  /* NULL for a plain `colour` */
    uint16_t colour[3];
    bool is_alpha;
    int64_t x, y, width, height; /* of the whole item */
    hp_range columns, rows;      /* those that it covers, which are never none */
} hp_heif_tile;

typedef struct {
    hp_heif_frame frame;
    hp_heif_tile *tiles;
    const hp_heif_item *first_coded; /* whose settings stand for those of all colour tiles */
    bool alpha, premultiplied;
} hp_heif_layout;

/* Lays out the primary picture, in `arena`. No picture may have over `max_pixels`. */
bool hp_heif_lay_out(const hp_heif_file *file, int64_t max_pixels, hp_arena *arena,
                     hp_heif_layout *layout, hp_error *error);

#define hp_heic_corrupt(error, cause)                                                              \
    hp_fail(error, "the HEIC is corrupt (%s); copy or download it again", cause)

/* For a valid file that has `what`. */
#define hp_heic_unsupported(error, what)                                                           \
    hp_fail(error, "it is a HEIF file with %s, which halfpix does not read; convert it to PNG",    \
            what)

#endif
