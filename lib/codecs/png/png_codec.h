/* PNG. png_codec.c states what the format holds. */
#ifndef HP_CODECS_PNG_PNG_CODEC_H
#define HP_CODECS_PNG_PNG_CODEC_H

#include "codecs/reader.h"
#include "codecs/writer.h"

/* See hp_codec_functions. */
bool hp_png_open_reader(hp_reader *reader, hp_error *error);
bool hp_png_open_writer(hp_writer *writer, hp_error *error);

#endif
