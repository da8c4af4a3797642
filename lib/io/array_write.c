/* Writes .npy, and raw, which is the same without a header. */
#include "io/codecs.h"
#include "io/npy_header.h"
#include "io/pieces.h"

enum { SMALL_BYTES = 1 << 20 };

static bool write_piece(void *context, int64_t first, void *samples, int64_t count, hp_error *error)
{
    hp_writer *writer = context;
    int64_t start = *(const int64_t *)writer->state, bytes = hp_type_bytes(writer->tensor.type);
    return hp_output_write_at(writer->output, start + first * bytes, samples, count * bytes, error);
}

static bool write_rows(hp_writer *writer, const hp_view *view, hp_range rows, hp_error *error)
{
    hp_piece_mover mover = {write_piece, writer, false, hp_dims_count(&writer->dims)};
    return hp_pieces_move(&mover, view, rows, error);
}

bool hp_array_open_writer(hp_writer *writer, hp_error *error)
{
    int64_t *start = hp_arena_zeroed(writer->arena, 1, sizeof *start, error);
    if (!start)
        return false;
    writer->state = start;
    writer->write = write_rows;
    /* A pipe takes one plane after the other, so it has to wait for whole items. */
    /* And a small one is written quicker in a few long pieces than in many scattered ones. */
    bool small =
        hp_shape_count(&writer->tensor.shape) * hp_type_bytes(writer->tensor.type) <= SMALL_BYTES;
    bool by_bands = writer->output->target || hp_tensor_planes(&writer->tensor) == 1;
    writer->least_rows =
        by_bands && !small ? hp_pieces_least_rows(&writer->tensor) : writer->tensor.shape.h;
    if (writer->format == HP_FORMAT_RAW)
        return true;
    char header[HP_NPY_WRITTEN_HEADER_BYTES];
    *start = hp_npy_format_header(header, writer->tensor.type, &writer->dims);
    return hp_output_write(writer->output, header, *start, error);
}
