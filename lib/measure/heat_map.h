/* A picture of where two tensors differ: black where they do not, and however little they do, at
 * least a full red, rising to yellow at the largest difference. An infinite one is white. A map is
 * for one thread at a time. */
#ifndef HP_MEASURE_HEAT_MAP_H
#define HP_MEASURE_HEAT_MAP_H

#include "io/output.h"
#include "pipeline/engine.h"

/* Starts zeroed. */
typedef struct {
    hp_arena arena;
    hp_view pixels;
    int top_grade; /* the largest finite difference, on the scale that heat_map.c describes */
} hp_heat_map;

/* Makes the map at least `width` by `height` pixels, at three bytes each. New ones are black. */
bool hp_heat_map_cover(hp_heat_map *map, int64_t width, int64_t height, hp_error *error);
void hp_heat_map_free(hp_heat_map *map);

/* Notes a `difference` above 0 at column `x` of row `y`. A pixel shows the largest that it gets. */
void hp_heat_map_mark(hp_heat_map *map, int64_t x, int64_t y, double difference);

/* Writes the map to `output` as a PNG, on the threads of `engine` and with working memory from
 * `arena`. This uses the map up. Returns false with `error` set. */
bool hp_heat_map_write(hp_heat_map *map, hp_output *output, const hp_engine *engine,
                       hp_arena *arena, hp_error *error);

#endif
