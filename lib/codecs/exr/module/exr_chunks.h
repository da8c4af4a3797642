/* Finds the chunks of an OpenEXR file, and checks each before it is decoded. The library takes a
 * chunk that is empty or too short for a whole one, and fills the rest from old memory. */
#ifndef HP_CODECS_EXR_MODULE_EXR_CHUNKS_H
#define HP_CODECS_EXR_MODULE_EXR_CHUNKS_H

#include "codecs/exr/module/exr_library.h"

/* Sets the `offsets`, `chunks` and `cut` of `file`, whose table must lie within it. Where that has
 * gaps, as some writers leave, it goes through the chunks themselves. */
bool hp_exr_find_chunks(hp_exr_file *file, hp_arena *arena, hp_error *error);

/* The chunk whose top left pixel is at `x` and `y`. */
hp_exr_chunk hp_exr_chunk_at(const hp_exr_picture *picture, int64_t x, int64_t y);

/* Checks a chunk. Sets `done` if it has also put the stored `samples` in place; if not, those are
 * for hp_exr_decode to make. `scratch` is as in exr_zip.h, and the rest as for hp_exr_decode. */
hp_exr_outcome hp_exr_unpack(const hp_exr_file *file, hp_exr_chunk chunk, uint8_t *samples,
                             void *scratch, bool *done, hp_error *error);

#endif
