/* Writes the header of an OpenEXR file: one part of scan lines with ZIP compression. */
#ifndef HP_CODECS_EXR_MODULE_EXR_HEADER_H
#define HP_CODECS_EXR_MODULE_EXR_HEADER_H

#include "codecs/writer.h"

enum { HP_EXR_ZIP_ROWS = 16 }; /* in a chunk */

typedef struct {
    const char *name;
    int64_t plane; /* of the tensor */
    hp_type type;  /* the tensor's, unless that is fp32 and the input stored this one otherwise */
} hp_exr_written_channel;

/* What the chunks must agree with. */
typedef struct {
    hp_exr_written_channel *channels; /* in the file's order, which is by name */
    int32_t top;                      /* the number of the first row */
} hp_exr_header;

bool hp_exr_write_header(const hp_writer *writer, hp_output *file, hp_exr_header *header,
                         hp_error *error);

#endif
