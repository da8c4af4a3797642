/* A module whose writer puts out four bytes, through its own copy of lib/io. */
#include "codecs/module.h"

static bool open_writer(hp_writer *writer, hp_error *error)
{
    return hp_output_write(writer->output, "tiny", 4, error);
}

static const hp_codec_functions functions = {.open_writer = open_writer};
HP_MODULE(&functions);
