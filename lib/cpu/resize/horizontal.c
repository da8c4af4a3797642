#include "cpu/resize/horizontal.h"

/* Panels start at whole cache lines of fp16, so that they can be streamed. */
enum { OUTPUT_STEP = 32, COLUMN_STEP = 16 };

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
    const bool near = channels(cpu) == 1 && windows_are_near(taps, cpu->kernels->run_lanes);
    const int64_t size = near ? cpu->kernels->lanes : HP_FILTER_PIECE;
    const int64_t run = near ? cpu->kernels->run_lanes : size;
    const int64_t lanes = near ? size : HP_FILTER_OUTPUTS;
    const int64_t groups = hp_div_up(taps->outputs, size), padded = groups * size;
    float *weight = hp_arena_alloc(arena, padded * taps->taps, sizeof *weight, error);
    int32_t *first = weight ? hp_arena_alloc(arena, 5 * padded, sizeof *first, error) : NULL;
    if (!first)
        return false;
    int32_t *count = first + padded, *base = count + padded, *fewest = base + padded;
    /* A loop whose length seldom changes is quickest, and windows mostly differ by one. */
    bool even = true;
    for (int64_t i = taps->outputs / 4; !near && i < taps->outputs - taps->outputs / 4; i++)
        even &= taps->count[i] == taps->taps;
    for (int64_t group = 0; group < groups; group++)
        fewest[group] = taps->taps - !even;
    int64_t widest = 0, latest = 0;
    for (int64_t start = 0, i = 0; start < padded; start += run, i++) {
        int32_t *lowest = &fewest[start / size];
        base[i] = taps->first[hp_min(start, taps->outputs - 1)];
        for (int64_t at = start; at < start + run; at++) {
            const int64_t output = hp_min(at, taps->outputs - 1);
            first[at] = taps->first[output] - base[i];
            count[at] = taps->count[output];
            widest = hp_max(widest, first[at] + count[at]);
            latest = hp_max(latest, first[at]);
            *lowest = (int32_t)hp_min(*lowest, count[at]);
            float *to = weight + (at & -lanes) * taps->taps + (at & (lanes - 1));
            for (int64_t k = 0; k < taps->taps; k++)
                to[k * lanes] = k < count[at] ? taps->weight[output * taps->taps + k] : -0.0f;
        }
    }
    int32_t *even_until = fewest + padded, next = (int32_t)padded;
    for (int64_t group = groups - 1; group >= 0; group--)
        even_until[group] = next = fewest[group] < taps->taps ? (int32_t)(group * size) : next;
    cpu->grouped =
        (hp_grouped_taps){near, latest + 1 < run, even_until, base, fewest, first, count, weight};
    cpu->held_columns = (widest + taps->taps) * channels(cpu) + 2 * (int64_t)HP_STRIP_WIDTH;
    return true;
}

/* An odd number of cache lines, so that the lines fall in different sets. */
static int64_t line_stride(const hp_cpu_plan *cpu)
{
    if (cpu->in_strips)
        return 0;
    int64_t bytes =
        (cpu->panel_columns * channels(cpu) + HP_FILTER_PADDING) * (int64_t)sizeof(float);
    return (hp_div_up(bytes, HP_ALIGNMENT) | 1) * HP_ALIGNMENT;
}

int64_t hp_horizontal_scratch_bytes(const hp_cpu_plan *cpu)
{
    int64_t words = cpu->grouped.near ? hp_round_up(cpu->panel_outputs, HP_MAX_LANES)
                                      : (HP_STRIP_WIDTH + cpu->held_columns) * HP_FILTER_ROWS;
    return cpu->horizontal->copies ? 0 : HP_FILTER_ROWS * line_stride(cpu) + 4 * words;
}

bool hp_horizontal_prepare(hp_cpu_plan *cpu, const hp_taps *taps, int64_t width, hp_arena *arena,
                           hp_error *error)
{
    int64_t columns = hp_range_size(hp_taps_span(taps, (hp_range){0, taps->outputs}));
    int64_t panels = hp_div_up(hp_max(columns, taps->outputs) * channels(cpu), width);
    cpu->horizontal = taps;
    cpu->panel_outputs = hp_round_up(hp_div_up(taps->outputs, panels), OUTPUT_STEP);
    cpu->panel_count = hp_div_up(taps->outputs, cpu->panel_outputs);
    cpu->panels = hp_arena_alloc(arena, cpu->panel_count, sizeof *cpu->panels, error);
    if (!cpu->panels)
        return false;
    for (int64_t i = 0; i < cpu->panel_count; i++) {
        hp_panel *panel = &cpu->panels[i];
        panel->outputs.first = i * cpu->panel_outputs;
        panel->outputs.end = hp_min(panel->outputs.first + cpu->panel_outputs, taps->outputs);
        panel->columns = hp_taps_span(taps, panel->outputs);
        if (!taps->copies) /* for aligned loads in the vertical pass */
            panel->columns.first -= panel->columns.first % COLUMN_STEP;
        cpu->panel_columns = hp_max(cpu->panel_columns, hp_range_size(panel->columns));
    }
    if (!taps->copies && !arrange_groups(cpu, arena, error))
        return false;
    cpu->scratch_bytes = hp_horizontal_scratch_bytes(cpu);
    return true;
}

hp_filter hp_horizontal_start(const hp_cpu_plan *cpu, const hp_band *band, hp_type out_type)
{
    hp_filter filter = {.taps = cpu->horizontal, .grouped = &cpu->grouped};
    filter.out_type = out_type;
    filter.channels = channels(cpu);
    filter.pixels_out = cpu->plan->out.interleaved;
    filter.room = cpu->held_columns;
    filter.out_stride = hp_band_out_channel_stride(band);
    if (!cpu->horizontal->copies) {
        filter.lines = band->scratch;
        filter.stride = line_stride(cpu);
        filter.scratch = (uint8_t *)band->scratch + HP_FILTER_ROWS * filter.stride;
    }
    return filter;
}
