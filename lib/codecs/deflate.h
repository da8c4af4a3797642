/* Fast deflate, through ISA-L, with the same bytes on every run. */
#ifndef HP_CODECS_DEFLATE_H
#define HP_CODECS_DEFLATE_H

#include <isa-l/igzip_lib.h>

#include "core/arena.h"

/* Working memory, which needs no setting up. */
typedef struct {
    struct isal_zstream stream;
    _Alignas(HP_ALIGNMENT) uint8_t level_memory[ISAL_DEF_LVL1_DEFAULT];
} hp_deflater;

/* Deflates the `bytes` at `raw`, at least one, into `room` bytes at `to`, with no header or
 * checksum. Unless it is the `last`, more can follow in one stream. Returns the bytes written, or 0
 * if they do not fit. */
int64_t hp_deflate(hp_deflater *deflater, uint8_t *raw, int64_t bytes, bool last, uint8_t *to,
                   int64_t room);

#endif
