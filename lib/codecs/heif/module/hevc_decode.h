/* Decodes one HEVC picture with libde265, on the calling thread. No exception leaves these
 * functions, and no sample comes from memory that was never written. */
#ifndef HP_CODECS_HEIF_MODULE_HEVC_DECODE_H
#define HP_CODECS_HEIF_MODULE_HEVC_DECODE_H

#include "core/arena.h"
#include "core/bytes.h"

typedef struct {
    const uint8_t *data;
    int64_t stride;
    int bits;             /* samples of over 8 take two bytes */
    int shift_x, shift_y; /* 1 where it has half as many samples as the picture */
} hp_hevc_plane;

typedef struct {
    hp_hevc_plane planes[3]; /* Y, Cb and Cr */
    int plane_count;         /* 1 for gray, and 0 if nothing could be decoded */
    int matrix;              /* H.273's code, as the stream states it */
    bool full_range;
    const char *damage; /* NULL, or a phrase for what is wrong */
} hp_hevc_picture;

/* Decodes an item's `data` with the `settings` of its box hvcC, into `arena`. The planes have at
 * least `width` by `height` pixels. Fails only for lack of memory. */
bool hp_hevc_decode(hp_bytes settings, hp_bytes data, int64_t width, int64_t height,
                    hp_arena *arena, hp_hevc_picture *picture, hp_error *error);

#endif
