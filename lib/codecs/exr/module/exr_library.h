/* OpenEXR's C++ library, for C. Its C core would be lighter, but that of version 3.1.5 cannot
 * decode DWA. No exception leaves these functions. */
#ifndef HP_CODECS_EXR_MODULE_EXR_LIBRARY_H
#define HP_CODECS_EXR_MODULE_EXR_LIBRARY_H

#include "core/tensor.h"
#include "io/input.h"

typedef struct {
    const char *name;
    hp_type type; /* HP_F16, HP_F32 or HP_U32 */
} hp_exr_channel;

/* The largest level of a file's first part. */
typedef struct {
    int64_t left, top, width, height;  /* its data window */
    int64_t chunk_width, chunk_height; /* those at the right and the bottom may be smaller */
    bool tiled;
    bool uncompressed, deflated;
    bool luminance_chroma;    /* it is stored so, and `channels` are what that is decoded to */
    hp_exr_channel *channels; /* in order of name */
    int channel_count;
} hp_exr_picture;

/* A chunk's place in the data window. Decoded, it is a row of each channel in turn, in that
 * channel's type, and then the same for the next row. */
typedef struct {
    int64_t x, y, width, height;
} hp_exr_chunk;

typedef enum { HP_EXR_DECODED, HP_EXR_MISSING, HP_EXR_FAILED } hp_exr_outcome;

/* Reads the header, which hp_exr_layout_read must have passed. Refuses what cannot be decoded. */
bool hp_exr_describe(hp_input *input, hp_exr_picture *picture, hp_arena *arena, hp_error *error);

/* A decoder serves one thread at a time, and several may share an input. */
typedef struct hp_exr_decoder hp_exr_decoder;

/* Decodes `chunk` into `samples`, with a decoder that it first opens if `*decoder` is NULL. It sets
 * `error` unless the chunk is decoded. A missing chunk is one that the file ends in or before. */
hp_exr_outcome hp_exr_decode(hp_exr_decoder **decoder, hp_input *input,
                             const hp_exr_picture *picture, hp_exr_chunk chunk, uint8_t *samples,
                             hp_error *error);

/* `decoder` may be NULL. */
void hp_exr_decoder_close(hp_exr_decoder *decoder);

#endif
