#include "codecs/tiff/module/tiff_module.h"

static const hp_codec_functions functions = {hp_tiff_open_reader, hp_tiff_open_writer};
HP_MODULE(&functions);
