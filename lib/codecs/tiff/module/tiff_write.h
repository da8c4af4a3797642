#ifndef HP_CODECS_TIFF_MODULE_TIFF_WRITE_H
#define HP_CODECS_TIFF_MODULE_TIFF_WRITE_H

#include "codecs/writer.h"

bool hp_tiff_open_writer(hp_writer *writer, hp_error *error);

#endif
