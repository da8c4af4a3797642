/* The header of a safetensors file: a 64-bit length, and then that much JSON, which gives each
 * tensor's type and shape, and its place among the bytes that follow. */
#ifndef HP_CODECS_ARRAY_SAFETENSORS_HEADER_H
#define HP_CODECS_ARRAY_SAFETENSORS_HEADER_H

#include "codecs/array/npy_header.h"
#include "codecs/reader.h"
#include "codecs/writer.h"

/* Describes the tensor that the reader's options name, or the only one. Its samples begin at byte
 * `start` of the input. */
bool hp_safetensors_find(hp_reader *reader, hp_npy_header *tensor, int64_t *start, hp_error *error);

/* The size that the header gives the whole file, or -1 if it cannot be read. */
int64_t hp_safetensors_size(hp_input *input);

/* Writes the header of a file in which the samples of `count` arrays follow one another. */
bool hp_safetensors_write_named(hp_output *output, const char *const *names,
                                const hp_strided *arrays, int count, hp_error *error);

/* A codec's write_header, for a file of one tensor. */
bool hp_safetensors_write_header(hp_output *output, hp_type type, const hp_dims *dims,
                                 const hp_write_options *options, hp_error *error);

/* The same for a file that replaces its input, and keeps the name and the notes that it had. */
bool hp_safetensors_rewrite_header(const hp_writer *writer, hp_error *error);

#endif
