/* JPEG, through libjpeg. jpeg_codec.c states what the format holds. */
#ifndef HP_CODECS_JPEG_JPEG_CODEC_H
#define HP_CODECS_JPEG_JPEG_CODEC_H

#include "codecs/reader.h"
#include "codecs/writer.h"

/* See hp_codec_functions. */
bool hp_jpeg_open_reader(hp_reader *reader, hp_error *error);
bool hp_jpeg_open_writer(hp_writer *writer, hp_error *error);
int hp_jpeg_choose_reduction(const hp_reader *reader, int64_t most);

#endif
