#include "codecs/webp/module/webp_module.h"

static const hp_codec_functions functions = {hp_webp_open_reader, hp_webp_open_writer};
HP_MODULE(&functions);
