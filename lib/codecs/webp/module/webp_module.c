#include "codecs/webp/module/webp_module.h"

static const hp_codec_functions functions = {hp_webp_open_reader, hp_webp_open_writer,
                                             hp_webp_choose_reduction};
HP_MODULE(&functions);
