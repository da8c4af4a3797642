#include "codecs/exr/module/exr_module.h"

#include "codecs/module.h"

static const hp_codec_functions functions = {hp_exr_open_reader, hp_exr_open_writer};
HP_MODULE(&functions);
