/* Some bytes that their holder does not own. */
#ifndef HP_CORE_BYTES_H
#define HP_CORE_BYTES_H

#include <stdint.h>

typedef struct {
    const uint8_t *data; /* NULL if there are none */
    int64_t size;
} hp_bytes;

#endif
