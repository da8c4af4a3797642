/* The header of a .npy file. */
#ifndef HP_CODECS_ARRAY_NPY_HEADER_H
#define HP_CODECS_ARRAY_NPY_HEADER_H

#include "core/tensor.h"
#include "io/output.h"

enum { HP_NPY_MAX_HEADER_BYTES = 65535 };

typedef struct {
    hp_type type;
    bool big_endian, fortran_order;
    hp_dims dims;
    bool followed; /* the file rightly goes on after these samples */
} hp_npy_header;

/* Parses the Python dictionary, which need not end in a NUL. */
bool hp_npy_parse_header(const char *text, int64_t bytes, hp_npy_header *header, hp_error *error);

/* Writes all that precedes the samples. */
bool hp_npy_write_header(hp_output *output, hp_type type, const hp_dims *dims, hp_error *error);

#endif
