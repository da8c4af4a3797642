#include "cpu/resize/horizontal.h"

/* Tiles start at whole cache lines of fp16, so that they can be streamed. */
enum { OUTPUT_STEP = 32, EXACT_OUTPUT_STEP = 64, COLUMN_STEP = 16 };

static int64_t channels(const hp_cpu_plan *cpu)
{
    return hp_tensor_pixel_samples(&cpu->plan->in);
}

static bool windows_are_near(const hp_taps *taps, int64_t lanes)
{
    if (lanes == 1 || taps->taps > HP_BLOCK)
        return false;
    for (int64_t at = 0; at < taps->outputs; at += lanes) {
        if (taps->first[hp_min(at + lanes, taps->outputs) - 1] - taps->first[at] >= lanes)
            return false;
    }
    return true;
}

static bool arrange_groups(hp_cpu_plan *cpu, hp_arena *arena, hp_error *error)
{
    const hp_taps *taps = cpu->horizontal;
    bool near = channels(cpu) == 1 && windows_are_near(taps, cpu->kernels->run_lanes);
    int64_t lanes = near ? cpu->kernels->lanes : HP_FILTER_OUTPUTS;
    int64_t run = near ? cpu->kernels->run_lanes : HP_FILTER_OUTPUTS;
    int64_t groups = hp_div_up(taps->outputs, lanes), padded = groups * lanes, runs = padded / run;
    float *weight = hp_arena_alloc(arena, padded * taps->taps, sizeof *weight, error);
    int32_t *first =
        weight ? hp_arena_alloc(arena, 2 * padded + runs + groups, sizeof *first, error) : NULL;
    if (!first)
        return false;
    int32_t *count = first + padded, *base = count + padded, *fewest = base + runs;
    bool narrow = near;
    for (int64_t i = 0; i < runs; i++) {
        base[i] = taps->first[hp_min(i * run, taps->outputs - 1)];
        for (int64_t at = i * run; at < (i + 1) * run; at++)
            first[at] = taps->first[hp_min(at, taps->outputs - 1)] - base[i];
    }
    for (int64_t group = 0; group < groups; group++) {
        fewest[group] = taps->taps;
        for (int64_t lane = 0; lane < lanes; lane++) {
            int64_t at = group * lanes + lane, output = hp_min(at, taps->outputs - 1);
            count[at] = taps->count[output];
            narrow &= first[at] + count[at] <= run;
            fewest[group] = (int32_t)hp_min(fewest[group], count[at]);
            for (int64_t k = 0; k < taps->taps; k++)
                weight[(group * taps->taps + k) * lanes + lane] =
                    taps->weight[output * taps->taps + k];
        }
    }
    cpu->grouped = (hp_grouped_taps){near, narrow, base, fewest, first, count, weight};
    return true;
}

static bool arrange_pairs(hp_cpu_plan *cpu, hp_arena *arena, hp_error *error)
{
    const hp_taps *taps = cpu->horizontal;
    int64_t pairs = 0;
    for (int64_t i = 0; i < taps->outputs; i++)
        pairs = hp_max(pairs, hp_div_up(taps->first[i] % 2 + taps->count[i], 2));
    uint32_t *words = hp_arena_zeroed(arena, taps->outputs * pairs, 2 * sizeof *words, error);
    for (int64_t i = 0; words && i < taps->outputs; i++) {
        for (int64_t k = 0; k < taps->count[i]; k++) {
            int32_t weight = taps->fixed[i * taps->taps + k];
            int64_t column = taps->first[i] % 2 + k, shift = column % 2 * 16;
            uint32_t *pair = words + 2 * (i * pairs + column / 2);
            pair[0] |= (uint32_t)(uint16_t)(weight >> HP_PAIR_LOW_BITS) << shift;
            pair[1] |= ((uint32_t)weight & ((1u << HP_PAIR_LOW_BITS) - 1)) << shift;
        }
    }
    cpu->paired = (hp_pair_taps){(const int32_t *)words, pairs};
    return words != NULL;
}

/* An odd number of cache lines, so that the lines fall in different sets. */
static int64_t line_stride(const hp_cpu_plan *cpu)
{
    int64_t bytes =
        (cpu->tile_columns * channels(cpu) + HP_FILTER_PADDING) * (cpu->horizontal->weight ? 4 : 1);
    return (hp_div_up(bytes, HP_ALIGNMENT) | 1) * HP_ALIGNMENT;
}

int64_t hp_horizontal_scratch_bytes(const hp_cpu_plan *cpu)
{
    int64_t words =
        cpu->grouped.near
            ? hp_round_up(cpu->tile_outputs, HP_MAX_LANES)
            : ((cpu->tile_columns + cpu->horizontal->taps) * channels(cpu) + HP_FILTER_PADDING) *
                  HP_FILTER_ROWS;
    return cpu->horizontal->copies ? 0 : HP_FILTER_ROWS * line_stride(cpu) + 4 * words;
}

bool hp_horizontal_prepare(hp_cpu_plan *cpu, const hp_taps *taps, int64_t width, hp_arena *arena,
                           hp_error *error)
{
    int64_t columns = hp_range_size(hp_taps_span(taps, (hp_range){0, taps->outputs}));
    int64_t tiles = hp_div_up(hp_max(columns, taps->outputs) * channels(cpu), width);
    cpu->horizontal = taps;
    cpu->tile_outputs = hp_round_up(hp_div_up(taps->outputs, tiles),
                                    taps->weight ? OUTPUT_STEP : EXACT_OUTPUT_STEP);
    cpu->tile_count = hp_div_up(taps->outputs, cpu->tile_outputs);
    cpu->tiles = hp_arena_alloc(arena, cpu->tile_count, sizeof *cpu->tiles, error);
    if (!cpu->tiles)
        return false;
    for (int64_t i = 0; i < cpu->tile_count; i++) {
        hp_tile *tile = &cpu->tiles[i];
        tile->outputs.first = i * cpu->tile_outputs;
        tile->outputs.end = hp_min(tile->outputs.first + cpu->tile_outputs, taps->outputs);
        tile->columns = hp_taps_span(taps, tile->outputs);
        if (!taps->copies) /* for aligned loads in the vertical pass */
            tile->columns.first -= tile->columns.first % COLUMN_STEP;
        cpu->tile_columns = hp_max(cpu->tile_columns, hp_range_size(tile->columns));
    }
    if (taps->weight && !taps->copies && !arrange_groups(cpu, arena, error))
        return false;
    if (taps->fixed && !arrange_pairs(cpu, arena, error))
        return false;
    cpu->scratch_bytes = hp_horizontal_scratch_bytes(cpu);
    return true;
}

hp_filter hp_horizontal_start(const hp_cpu_plan *cpu, const hp_band *band, hp_type out_type)
{
    hp_filter filter = {.taps = cpu->horizontal, .grouped = &cpu->grouped};
    filter.paired = cpu->paired;
    filter.out_type = out_type;
    filter.channels = channels(cpu);
    filter.out_stride = hp_band_out_channel_stride(band);
    if (!cpu->horizontal->copies) {
        filter.lines = band->scratch;
        filter.stride = line_stride(cpu);
        filter.scratch = (uint8_t *)band->scratch + HP_FILTER_ROWS * filter.stride;
    }
    return filter;
}
