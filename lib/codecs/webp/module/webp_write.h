#ifndef HP_CODECS_WEBP_MODULE_WEBP_WRITE_H
#define HP_CODECS_WEBP_MODULE_WEBP_WRITE_H

#include "codecs/writer.h"

bool hp_webp_open_writer(hp_writer *writer, hp_error *error);

#endif
