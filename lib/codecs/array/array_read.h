/* Reads arrays whose bare samples lie in a file, or in memory. */
#ifndef HP_CODECS_ARRAY_ARRAY_READ_H
#define HP_CODECS_ARRAY_ARRAY_READ_H

#include "codecs/array/npy_header.h"
#include "codecs/reader.h"

/* Fills in the reader for the array that `header` describes, whose samples begin at byte `start` of
 * the reader's input. Checks it against the limits and the input's size. */
bool hp_array_open_samples(hp_reader *reader, const hp_npy_header *header, int64_t start,
                           hp_error *error);

/* The same for an array in memory, which must last until the reader is closed. */
bool hp_array_open_memory(hp_reader *reader, const hp_strided *array, hp_error *error);

/* Gives a flat reader, before its first row, the shape that it would have had otherwise. */
bool hp_reader_unflatten(hp_reader *reader, hp_error *error);

#endif
