/* A picture's colour space: which colours its samples stand for. Zeros mean sRGB.
 *
 * A file may say so in several ways, for the sake of older readers. The first of these that is
 * understood holds: `linear`, the codes, the profile, `says_srgb`, and the gamma. Chromaticities go
 * with the first or the last. codecs/colour/colour.h converts, and makes profiles. */
#ifndef HP_CORE_COLOUR_H
#define HP_CORE_COLOUR_H

#include <stdbool.h>

#include "core/bytes.h"

enum { HP_MAX_PROFILE_BYTES = 4 << 20 };

/* Some of the codes of ITU-T H.273, which PNG's cICP and HEIF's nclx use. */
enum { HP_PRIMARIES_SRGB = 1, HP_CODE_UNSPECIFIED = 2 };
enum { HP_TRANSFER_LINEAR = 8, HP_TRANSFER_SRGB = 13, HP_TRANSFER_PQ = 16, HP_TRANSFER_HLG = 18 };

/* The CIE x and y of each. Zeros stand for those of sRGB. */
typedef struct {
    float white[2], red[2], green[2], blue[2];
} hp_chromaticities;

typedef struct {
    hp_bytes profile;      /* ICC */
    bool profile_unusable; /* the file has one, but it is damaged or for other channels */

    /* The samples are floats of linear light, in which 1 is white, as in OpenEXR. That is said of
     * the first three channels, or of the first alone if they are not R, G and B. */
    bool linear;

    uint8_t primaries, transfer; /* H.273's codes for RGB or gray; both are 0 if there are none */
    bool narrow_range;           /* with those: black is 16 and white is 235, in 8 bits */

    bool says_srgb; /* it names sRGB, as PNG's sRGB chunk does */
    uint8_t intent; /* the rendering intent which that chunk names */

    double gamma; /* a sample is the light to this power, such as 0.45455; 0 if it is not stated */
    hp_chromaticities chromaticities;
} hp_colour;

/* Whether viewers show that transfer with sRGB's curve, as they do those of ordinary video. */
static inline bool hp_transfer_is_srgb(int transfer)
{
    enum { BT_709 = 1, BT_601 = 6, BT_2020_10_BITS = 14, BT_2020_12_BITS = 15 };
    return transfer == HP_TRANSFER_SRGB || transfer == HP_CODE_UNSPECIFIED || transfer == BT_709 ||
           transfer == BT_601 || transfer == BT_2020_10_BITS || transfer == BT_2020_12_BITS;
}

/* The colour space of a picture coded as video, which always has codes: zeros if they mean sRGB. */
static inline hp_colour hp_colour_of_video(int primaries, int transfer)
{
    if (primaries <= HP_CODE_UNSPECIFIED || primaries > UINT8_MAX)
        primaries = HP_PRIMARIES_SRGB;
    if (transfer <= 0 || transfer > UINT8_MAX || hp_transfer_is_srgb(transfer))
        transfer = HP_TRANSFER_SRGB;
    if (primaries == HP_PRIMARIES_SRGB && transfer == HP_TRANSFER_SRGB)
        return (hp_colour){0};
    return (hp_colour){.primaries = (uint8_t)primaries, .transfer = (uint8_t)transfer};
}

#endif
