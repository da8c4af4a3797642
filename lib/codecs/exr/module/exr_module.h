/* The two functions of the OpenEXR codec. */
#ifndef HP_CODECS_EXR_MODULE_EXR_MODULE_H
#define HP_CODECS_EXR_MODULE_EXR_MODULE_H

#include "codecs/codec.h"

bool hp_exr_open_reader(hp_reader *reader, hp_error *error);
bool hp_exr_open_writer(hp_writer *writer, hp_error *error);

#endif
