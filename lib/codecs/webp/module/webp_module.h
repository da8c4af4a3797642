/* WebP through libwebp. These are the codec's functions: see codecs/codec.h. */
#ifndef HP_CODECS_WEBP_MODULE_WEBP_MODULE_H
#define HP_CODECS_WEBP_MODULE_WEBP_MODULE_H

#include "codecs/module.h"

bool hp_webp_open_reader(hp_reader *reader, hp_error *error);
bool hp_webp_open_writer(hp_writer *writer, hp_error *error);
int hp_webp_choose_reduction(const hp_reader *reader, int64_t most);

#endif
