/* Netpbm's PBM, PGM and PPM, which together are PNM, and PFM, which is their like for floats. */
#include <inttypes.h>
#include <stdio.h>

#include "codecs/pnm/pnm_header.h"
#include "codecs/pnm/pnm_read.h"
#include "codecs/raster/raster.h"
#include "codecs/table.h"

static bool open_writer(hp_writer *writer, hp_error *error)
{
    const hp_shape *shape = &writer->tensor.shape;
    bool floats = writer->tensor.type == HP_F32, colour = shape->c == 3;
    const char *magic = floats ? (colour ? "PF" : "Pf") : (colour ? "P6" : "P5");
    const char *last = floats ? "-1.0" : writer->tensor.type == HP_U16 ? "65535" : "255";
    char header[64];
    int bytes = snprintf(header, sizeof header, "%s\n%" PRId64 " %" PRId64 "\n%s\n", magic,
                         shape->w, shape->h, last);
    return hp_raster_open_writer(writer, header, bytes,
                                 floats ? HP_RASTER_BOTTOM_UP : HP_RASTER_BIG_ENDIAN, error);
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
