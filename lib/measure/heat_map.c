#include "measure/heat_map.h"

#include <string.h>

#include "codecs/open.h"
#include "codecs/table.h"
#include "core/fp16.h"
#include "pipeline/stages.h"

/* Until the largest is known, a pixel's first two bytes hold its *grade*: the upper half of the
 * difference as a float, which is close to a logarithm with 128 steps to the octave. */
enum { CHANNELS = 3, INFINITE_GRADE = 0x7f80, SHOWN_GRADES = 8 * 128 };

static int grade_of(const uint8_t *pixel)
{
    return pixel[0] << 8 | pixel[1];
}

bool hp_heat_map_cover(hp_heat_map *map, int64_t width, int64_t height, hp_error *error)
{
    hp_shape had = map->pixels.tensor.shape;
    if (map->pixels.data && width <= had.w && height <= had.h)
        return true;
    hp_tensor tensor = {{1, CHANNELS, 1, hp_max(height, had.h), hp_max(width, had.w)}, HP_U8, true};
    hp_heat_map larger = {.top_grade = map->top_grade};
    if (!hp_shape_check(&tensor.shape, HP_TOO_LARGE, "heat map", error) ||
        !hp_view_alloc(&larger.pixels, &tensor, tensor.shape.h, &larger.arena, error))
        return false;
    memset(larger.pixels.data, 0, tensor.shape.h * larger.pixels.row_stride);
    for (int64_t y = 0; map->pixels.data && y < had.h; y++)
        memcpy(hp_view_row(&larger.pixels, 0, y), hp_view_row(&map->pixels, 0, y),
               had.w * CHANNELS);
    hp_heat_map_free(map);
    *map = larger;
    return true;
}

void hp_heat_map_free(hp_heat_map *map)
{
    hp_arena_free(&map->arena);
}

void hp_heat_map_mark(hp_heat_map *map, int64_t x, int64_t y, double difference)
{
    uint8_t *pixel = hp_view_row(&map->pixels, 0, y) + CHANNELS * x;
    int grade = (int)hp_max(hp_float_bits((float)difference) >> 16, hp_max(grade_of(pixel), 1));
    pixel[0] = (uint8_t)(grade >> 8);
    pixel[1] = (uint8_t)grade;
    if (grade < INFINITE_GRADE && grade > map->top_grade)
        map->top_grade = grade;
}

static void colour_in(const hp_heat_map *map)
{
    hp_shape shape = map->pixels.tensor.shape;
    for (int64_t y = 0; y < shape.h; y++) {
        uint8_t *pixel = hp_view_row(&map->pixels, 0, y);
        for (int64_t x = 0; x < shape.w; x++, pixel += CHANNELS) {
            int grade = grade_of(pixel);
            if (grade == 0)
                continue;
            pixel[0] = 255;
            pixel[1] =
                (uint8_t)hp_clamp(255 - 255 * (map->top_grade - grade) / SHOWN_GRADES, 0, 255);
            pixel[2] = grade == INFINITE_GRADE ? 255 : 0;
        }
    }
}

bool hp_heat_map_write(hp_heat_map *map, hp_output *output, const hp_engine *engine,
                       hp_arena *arena, hp_error *error)
{
    colour_in(map);
    hp_warnings none = {0};
    hp_writer writer = {.format = &hp_png_codec,
                        .warnings = &none,
                        .tensor = map->pixels.tensor,
                        .output = output,
                        .arena = arena};
    hp_pipeline pipeline = {.arena = arena, .pool = engine->pool, .threads = engine->threads};
    bool ok = hp_stages_add_tensor(&pipeline, &map->pixels, error) &&
              hp_writer_open(&writer, error) && hp_stages_add_writer(&pipeline, &writer, error) &&
              hp_pipeline_run(&pipeline, &none, error);
    hp_writer_close(&writer);
    return ok;
}
