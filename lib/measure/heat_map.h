/* A picture of where two tensors differ: black where they do not, and however little they do, at
 * least a full red, rising to yellow at the largest difference. An infinite one is white. */
#ifndef HP_MEASURE_HEAT_MAP_H
#define HP_MEASURE_HEAT_MAP_H

#include "pipeline/engine.h"

typedef struct {
    hp_view pixels;
    int top_grade; /* of the finite differences */
} hp_heat_map;

/* All black. It is held whole, at three bytes a pixel. */
bool hp_heat_map_start(hp_heat_map *map, int64_t width, int64_t height, hp_arena *arena,
                       hp_error *error);

/* A pixel shows the largest of its differences, each of which is above 0. */
void hp_heat_map_mark(hp_heat_map *map, int64_t x, int64_t y, double difference);

/* Writes it as a PNG, once. */
bool hp_heat_map_write(hp_heat_map *map, const char *path, const hp_engine *engine, hp_arena *arena,
                       hp_error *error);

#endif
