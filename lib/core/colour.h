/* A picture's colour space: which colours its samples stand for. Zeros mean sRGB. */
#ifndef HP_CORE_COLOUR_H
#define HP_CORE_COLOUR_H

#include <stdbool.h>

#include "core/bytes.h"

enum { HP_MAX_PROFILE_BYTES = 4 << 20 };

/* One of PNG's gAMA, cHRM, sRGB and cICP, as it is stored. */
typedef struct {
    char name[5];
    uint8_t bytes, data[32];
} hp_colour_chunk;

typedef struct {
    hp_bytes profile;      /* ICC */
    bool profile_unusable; /* the file has one, but it is damaged or for other channels */
    hp_colour_chunk chunks[4];
    int chunk_count;
} hp_colour;

#endif
