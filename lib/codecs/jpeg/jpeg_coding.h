/* How finely a JPEG is coded, so that one which is made from it can be no coarser. */
#ifndef HP_CODECS_JPEG_JPEG_CODING_H
#define HP_CODECS_JPEG_JPEG_CODING_H

#include "codecs/jpeg/jpeg_guard.h"
#include "codecs/reader.h"
#include "codecs/writer.h"

/* Puts that in the description's `native`, once the header is read. */
bool hp_jpeg_record_coding(hp_reader *reader, j_decompress_ptr codec, hp_error *error);

/* Sets the quality and the chroma sampling that the writer asks for, after libjpeg's defaults. */
void hp_jpeg_set_coding(j_compress_ptr codec, const hp_writer *writer);

#endif
