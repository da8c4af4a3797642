/* What a file says about where its picture came from. --keep-metadata carries it to an output. */
#ifndef HP_CORE_METADATA_H
#define HP_CORE_METADATA_H

#include <stdbool.h>

#include "core/bytes.h"

enum { HP_MAX_METADATA_BYTES = 16 << 20 };

/* Pixels per inch across and down or, unless `in_inches`, only their ratio. Zeros if unknown. */
typedef struct {
    double x, y;
    bool in_inches;
} hp_resolution;

/* Takes `offered` unless it says less than what is `known`. */
static inline void hp_resolution_offer(hp_resolution *known, hp_resolution offered)
{
    if (offered.x > 0 && offered.y > 0 && (offered.in_inches || !known->in_inches))
        *known = offered;
}

typedef struct {
    hp_bytes exif, xmp; /* without the prefixes of JPEG */
    hp_bytes iptc;      /* the IIM records, without Photoshop's wrapping */
    /* Comments: pairs of a keyword and a text, in UTF-8 or else Latin-1, each ending in a zero. */
    hp_bytes text;
    hp_resolution resolution; /* a reader always sets this, since pixels may be oblong */
    bool upright;             /* the picture is, whatever orientation its EXIF and XMP state */
} hp_metadata;

/* The facts about an output that its metadata must be updated to. */
typedef struct {
    int64_t width, height;
    hp_resolution resolution;
    bool turned; /* loading has applied the orientation, so the picture is upright now */
} hp_picture_facts;

#endif
