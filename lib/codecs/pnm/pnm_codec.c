/* Netpbm's PBM, PGM and PPM, which together are PNM, and PFM, which is their like for floats. */
#include <inttypes.h>
#include <stdio.h>

#include "codecs/pnm/pnm_header.h"
#include "codecs/pnm/pnm_read.h"
#include "codecs/raster/raster.h"
#include "codecs/table.h"

static bool is_bitmap(const hp_writer *writer)
{
    return writer->description.max_level == 1 && writer->tensor.shape.c == 1;
}

/* For levels that are not to fill their type. The writer's state is room for a row. */
static bool write_rescaled(hp_writer *writer, const hp_view *view, hp_range rows, hp_error *error)
{
    const hp_tensor *tensor = &writer->tensor;
    int bits = is_bitmap(writer) ? 1 : 8 * hp_type_bytes(tensor->type);
    int64_t count = tensor->shape.w * tensor->shape.c, bytes = hp_div_up(count * bits, 8);
    uint8_t *row = writer->state;
    for (int64_t y = rows.first; y < rows.end; y++) {
        hp_pack_levels(row, hp_view_row(view, 0, y), tensor->type, count,
                       writer->description.max_level, bits);
        for (int64_t i = 0; bits == 1 && i < bytes; i++)
            row[i] ^= UINT8_MAX; /* 1 is black */
        if (!hp_output_write(writer->output, row, bytes, error))
            return false;
    }
    return true;
}

static bool open_writer(hp_writer *writer, hp_error *error)
{
    const hp_tensor *tensor = &writer->tensor;
    bool floats = tensor->type == HP_F32, colour = tensor->shape.c == 3;
    const char *magic = floats              ? (colour ? "PF\n" : "Pf\n")
                        : is_bitmap(writer) ? "P4\n"
                                            : (colour ? "P6\n" : "P5\n");
    hp_bytes comments = writer->description.native;
    if (!hp_output_write(writer->output, magic, 3, error) ||
        (comments.size && !hp_output_write(writer->output, comments.data, comments.size, error)))
        return false;
    int top = writer->description.max_level;
    char header[64], last[16] = "-1.0\n";
    if (!floats)
        snprintf(last, sizeof last, "%d\n", top ? top : (int)hp_type_max(tensor->type));
    int bytes = snprintf(header, sizeof header, "%" PRId64 " %" PRId64 "\n%s", tensor->shape.w,
                         tensor->shape.h, is_bitmap(writer) ? "" : last);
    if (!top)
        return hp_raster_open_writer(writer, header, bytes,
                                     floats ? HP_RASTER_BOTTOM_UP : HP_RASTER_BIG_ENDIAN, error);
    writer->write = write_rescaled;
    writer->state = hp_arena_alloc(writer->arena, hp_tensor_row_bytes(tensor), 1, error);
    return writer->state && hp_output_write(writer->output, header, bytes, error);
}

const hp_codec hp_pnm_codec = {
    .name = "pnm",
    .title = "PNM",
    .extensions = {".pnm", ".ppm", ".pgm", ".pbm"},
    .signatures = {HP_SIGNATURE(0, "P6"), HP_SIGNATURE(0, "P5"), HP_SIGNATURE(0, "P4"),
                   HP_SIGNATURE(0, "P3"), HP_SIGNATURE(0, "P2"), HP_SIGNATURE(0, "P1")},
    .probe = hp_pnm_probe,
    .image = true,
    .types = HP_LEVEL_TYPES,
    .channels = HP_BIT(1) | HP_BIT(3),
    .is_whole = hp_pnm_is_whole,
    .measure = hp_pnm_measure,
    .functions = {hp_pnm_open_reader, open_writer},
};

const hp_codec hp_pfm_codec = {
    .name = "pfm",
    .title = "PFM",
    .extensions = {".pfm"},
    .signatures = {HP_SIGNATURE(0, "PF"), HP_SIGNATURE(0, "Pf")},
    .probe = hp_pnm_probe,
    .image = true,
    .types = HP_BIT(HP_F32),
    .channels = HP_BIT(1) | HP_BIT(3),
    .is_whole = hp_pnm_is_whole,
    .measure = hp_pnm_measure,
    .functions = {hp_pnm_open_reader, open_writer},
};
