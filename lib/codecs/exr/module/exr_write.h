#ifndef HP_CODECS_EXR_MODULE_EXR_WRITE_H
#define HP_CODECS_EXR_MODULE_EXR_WRITE_H

#include "codecs/writer.h"

bool hp_exr_open_writer(hp_writer *writer, hp_error *error);

#endif
