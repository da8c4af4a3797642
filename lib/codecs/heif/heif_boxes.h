/* HEIF, the container of HEIC and AVIF (ISO/IEC 23008-12).
 *
 * A file is a series of boxes, each with a size, a type of four letters and a body. The box `meta`
 * lists items: coded pictures, pictures that are made of others, and metadata. An item has data,
 * properties such as its size, and references to other items. */
#ifndef HP_CODECS_HEIF_HEIF_BOXES_H
#define HP_CODECS_HEIF_HEIF_BOXES_H

#include "codecs/take.h"
#include "core/tensor.h"
#include "io/input.h"

typedef struct {
    char type[5];
    hp_bytes body;
} hp_heif_box;

typedef struct hp_heif_item hp_heif_item;
struct hp_heif_item {
    uint32_t id;
    char type[5]; /* "hvc1", "grid", "Exif" and so on */
    bool is_xmp, is_hidden, is_thumbnail;
    bool is_part;       /* another picture is made from it */
    bool is_predicted;  /* it is coded as a change to another picture */
    bool premultiplied; /* by its alpha */
    const hp_heif_box **properties;
    int property_count;
    hp_bytes location; /* its entry in the box `iloc` */
    hp_bytes parts;    /* the ids of what it is made from, for hp_heif_take_item */
    const hp_heif_item *alpha, *exif, *xmp;
};

typedef struct {
    hp_input *input;
    int64_t size;
    bool cut;      /* it ends within its list of items or their data */
    bool sequence; /* it has frames */
    bool video;    /* it holds a video file, as a phone's motion photo does */
    hp_heif_item *items;
    int64_t item_count;
    const hp_heif_item *primary; /* NULL if it has none */
    hp_bytes iloc, idat;
    int id_bytes; /* of an id in a reference */
} hp_heif_file;

/* Reads the list of items into `arena`. A pipe is read to its end. What breaks the format's rules
 * is left out, so this fails only if reading does, or the list itself is cut. */
bool hp_heif_open(hp_heif_file *file, hp_input *input, hp_arena *arena, hp_error *error);

/* Whether a file holds all of its boxes. It reads only their sizes. */
bool hp_heif_is_whole(hp_input *input);

/* Takes an id from a list of them. NULL if no item has it. */
hp_heif_item *hp_heif_take_item(const hp_heif_file *file, hp_bytes *ids);

/* The body of the item's first property of that type; empty if it has none. */
hp_bytes hp_heif_property(const hp_heif_item *item, const char *type);

/* Whether the name of an auxiliary picture, which tells alpha from depth and so on, has `word`. */
bool hp_heif_role_has(const hp_heif_item *item, const char *word);
bool hp_heif_is_alpha(const hp_heif_item *item);

/* Reads the item's data into `arena`, as far as the file has it. Threads may share the file. */
bool hp_heif_read(const hp_heif_file *file, const hp_heif_item *item, hp_arena *arena,
                  hp_bytes *data, hp_error *error);

/* What is shown of a picture. */
typedef struct {
    int64_t width, height;  /* of the whole, as it is stored */
    hp_range columns, rows; /* of that, which are left after cropping */
    int orientation;        /* of those, as in EXIF */
} hp_heif_frame;

/* Returns false if the item has no size, or its crop leaves nothing. */
bool hp_heif_frame_of(const hp_heif_item *item, hp_heif_frame *frame);

#endif
