/* What libheif 1.15 does not tell of a file, taken from the boxes that the file is made of. Whether
 * those are valid is left to libheif. */
#ifndef HP_CODECS_HEIF_MODULE_HEIF_BOXES_H
#define HP_CODECS_HEIF_MODULE_HEIF_BOXES_H

#include "codecs/heif/module/heif_hevc.h"

typedef struct {
    uint8_t *at, *end;
} hp_heif_bytes;

typedef struct {
    bool cut;                  /* the file ends before its description or its data does */
    bool sequence;             /* it has frames, as a video does */
    bool alpha;                /* the primary image has it */
    bool gray;                 /* the primary image has no chroma */
    int orientation;           /* of the primary image, as in EXIF */
    bool empty_av1;            /* an AV1 picture has no data, at which dav1d would print */
    bool bad_hevc;             /* the parameters of an HEVC picture are invalid */
    hp_heif_size stated, hevc; /* the largest sides of its pictures, by the boxes and by HEVC */
    hp_heif_bytes references;  /* between its items */
} hp_heif_facts;

/* Returns the facts of `file`, and moves its rotation and mirroring out of it into `orientation`.
 * libheif then gives the picture as it is stored, but still cropped as the file says. It would
 * otherwise do all three or none. A file that crops after turning is left to it, unchanged. */
hp_heif_facts hp_heif_take_facts(hp_heif_bytes file);

/* How many of the `count` `items` are pictures of their own, and not what another is made from, as
 * a grid is from its tiles. Reorders and overwrites them. */
int hp_heif_count_pictures(const hp_heif_facts *facts, uint32_t *items, int count);

#endif
