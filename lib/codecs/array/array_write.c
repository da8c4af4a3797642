#include "codecs/array/array_write.h"

#include "codecs/array/spans.h"

/* The output's own position stays where the header ended. */
static bool write_rows(hp_writer *writer, const hp_view *view, hp_range rows, hp_error *error)
{
    return hp_spans_write(writer->output, writer->output->position, hp_dims_count(&writer->dims),
                          view, rows, error);
}

void hp_array_start_rows(hp_writer *writer)
{
    writer->write = write_rows;
    writer->least_rows = hp_spans_least_written(&writer->tensor, !writer->output->seekable);
}

bool hp_array_open_writer(hp_writer *writer, hp_error *error)
{
    hp_array_start_rows(writer);
    return writer->format->bare ||
           writer->format->write_header(writer->output, writer->tensor.type, &writer->dims,
                                        &writer->options, error);
}
