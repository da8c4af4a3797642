/* OpenEXR's C++ library, for C. Its C core would be lighter, but that of version 3.1.5 cannot
 * decode DWA. No exception leaves these functions. */
#ifndef HP_CODECS_EXR_MODULE_EXR_LIBRARY_H
#define HP_CODECS_EXR_MODULE_EXR_LIBRARY_H

#include "codecs/exr/exr_layout.h"
#include "core/tensor.h"
#include "io/input.h"

typedef struct {
    const char *name;
    hp_type type; /* HP_F16, HP_F32 or HP_U32 */
    int sampling; /* 2 for chroma, which has every second row and column; otherwise 1 */
} hp_exr_channel;

/* In order of name. */
typedef struct {
    hp_exr_channel *at;
    int count;
} hp_exr_channels;

typedef enum { HP_EXR_PLAIN, HP_EXR_RUNS, HP_EXR_ZIP, HP_EXR_DWA, HP_EXR_OTHER } hp_exr_packing;

/* The largest level of a file's first part. */
typedef struct {
    int64_t left, top, width, height;  /* its data window */
    int64_t chunk_width, chunk_height; /* those at the right and the bottom may be smaller */
    bool tiled, has_levels;
    hp_exr_packing packing;
    bool luminance_chroma;
    hp_exr_channels stored, channels; /* the second as decoded; they differ for luminance_chroma */

    /* Of the whole file */
    int64_t all_chunks;
    uint8_t *place_numbers; /* for each part, how many say where a chunk goes; 0 if it is deep */
} hp_exr_picture;

/* A chunk's place in the data window. Decoded, it is a row of each channel in turn, in that
 * channel's type, and then the same for the next row. */
typedef struct {
    int64_t x, y, width, height;
} hp_exr_chunk;

/* Reads the headers. Refuses what cannot be decoded. */
bool hp_exr_describe(hp_input *input, const hp_exr_layout *layout, hp_exr_picture *picture,
                     hp_arena *arena, hp_error *error);

/* A file, and the offsets that the library is shown in place of its table. So the library decodes
 * only chunks that have been checked, and never searches for others. */
typedef struct {
    hp_input *input;
    hp_exr_layout layout;
    hp_exr_picture picture;
    int64_t *offsets, chunks; /* of the largest level; the file's size stands for a missing one */
    bool cut;                 /* the file ends before its last chunk does */
} hp_exr_file;

typedef enum { HP_EXR_DECODED, HP_EXR_DAMAGED, HP_EXR_FAILED } hp_exr_outcome;

/* A decoder serves one thread at a time, and several may share a file. */
typedef struct hp_exr_decoder hp_exr_decoder;

/* Decodes `chunk` into `samples`, with a decoder that it first opens if `*decoder` is NULL. For a
 * damaged chunk, the text of `error` is only the cause. */
hp_exr_outcome hp_exr_decode(hp_exr_decoder **decoder, const hp_exr_file *file, hp_exr_chunk chunk,
                             uint8_t *samples, hp_error *error);

/* `decoder` may be NULL. */
void hp_exr_decoder_close(hp_exr_decoder *decoder);

#define hp_exr_out_of_memory(error) hp_fail_memory(error, "out of memory decoding the OpenEXR file")

#endif
