/* What halfpix-tiff.so exports. */
#ifndef HP_CODECS_TIFF_MODULE_TIFF_MODULE_H
#define HP_CODECS_TIFF_MODULE_TIFF_MODULE_H

#include "codecs/module.h"

bool hp_tiff_open_reader(hp_reader *reader, hp_error *error);
bool hp_tiff_open_writer(hp_writer *writer, hp_error *error);

#endif
