#include "io/writer.h"

#include "io/codecs.h"

bool hp_writer_open(hp_writer *writer, hp_error *error)
{
    switch (writer->format) {
    case HP_FORMAT_PNG:
        return hp_png_open_writer(writer, error);
    case HP_FORMAT_JPEG:
        return hp_jpeg_open_writer(writer, error);
    default:
        return hp_array_open_writer(writer, error);
    }
}

void hp_writer_close(hp_writer *writer)
{
    if (writer->release)
        writer->release(writer);
    writer->release = NULL;
}
