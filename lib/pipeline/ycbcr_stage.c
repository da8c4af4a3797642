/* The stage that makes pixels of a reader's block rows (see codecs/ycbcr.h). */
#include <string.h>

#include "pipeline/stages.h"

typedef struct {
    const hp_reader *reader;
    const hp_kernels *kernels;
    int64_t x, y;          /* where in the picture the stage's tensor starts */
    int64_t scratch_start; /* of the kernel's scratch, which follows a planar row */
} ycbcr_state;

/* Those of the stage's `rows` that are wanted, as rows of the picture. */
static hp_range wanted_rows(const ycbcr_state *state, hp_range rows)
{
    hp_range wanted = state->reader->wanted[HP_AXIS_H];
    return (hp_range){hp_max(rows.first + state->y, wanted.first),
                      hp_min(rows.end + state->y, wanted.end)};
}

HP_INLINE const uint8_t *plane_row(const hp_ycbcr *layout, const hp_view *blocks, int plane,
                                   int row)
{
    int rows = hp_ycbcr_plane_rows(layout, plane);
    return hp_view_row(blocks, 0, row / rows) + hp_ycbcr_offset(layout, plane, row % rows);
}

static hp_ycbcr_row gather_row(const hp_reader *reader, const hp_view *blocks, int y)
{
    const hp_ycbcr *layout = &reader->ycbcr;
    int shift = layout->down - 1, near = y >> shift, far = near;
    if (layout->interpolated && shift)
        far = (int)hp_clamp(y % 2 ? near + 1 : near - 1, 0, (reader->tensor.shape.h - 1) / 2);
    int64_t held = layout->columns.end - layout->columns.first;
    int64_t to_cr = hp_ycbcr_offset(layout, 2, 0) - hp_ycbcr_offset(layout, 1, 0);
    const uint8_t *near_cb = plane_row(layout, blocks, 1, near);
    const uint8_t *far_cb = plane_row(layout, blocks, 1, far);
    return (hp_ycbcr_row){.luma = plane_row(layout, blocks, 0, y),
                          .near = {near_cb, near_cb + to_cr},
                          .far = {far_cb, far_cb + to_cr},
                          .across = layout->across,
                          .down = layout->down,
                          .interpolated = layout->interpolated,
                          .lower = y % 2,
                          .chroma_count = layout->across == 2 ? (held + 1) / 2 : held};
}

static void make_row(const ycbcr_state *state, const hp_work *work, int y)
{
    const hp_reader *reader = state->reader;
    const hp_ycbcr *layout = &reader->ycbcr;
    hp_range wanted = reader->wanted[HP_AXIS_W];
    hp_range columns = {wanted.first - layout->columns.first, wanted.end - layout->columns.first};
    int64_t count = wanted.end - wanted.first, x = wanted.first - state->x;
    uint8_t *out = hp_view_row(&work->out, 0, y - state->y), *scratch = work->scratch;
    if (layout->planes == 1) {
        memcpy(out + x, plane_row(layout, &work->in, 0, y) + columns.first, count);
        return;
    }
    bool interleaved = reader->tensor.interleaved;
    hp_ycbcr_row row = gather_row(reader, &work->in, y);
    for (int c = 0; c < HP_YCBCR_PLANES; c++)
        row.rgb[c] = interleaved ? scratch + c * count : out + c * work->out.plane_stride + x;
    state->kernels->ycbcr_to_rgb(&row, columns, (void *)(scratch + state->scratch_start));
    if (interleaved)
        state->kernels->merge(scratch, count, out + x * HP_YCBCR_PLANES, HP_U8, HP_YCBCR_PLANES,
                              count);
}

static bool run(void *state, const hp_work *work, hp_error *error)
{
    (void)error;
    hp_range rows = wanted_rows(state, work->makes);
    for (int64_t y = rows.first; y < rows.end; y++)
        make_row(state, work, (int)y);
    return true;
}

bool hp_stages_add_ycbcr(hp_pipeline *pipeline, const hp_reader *reader, const hp_kernels *kernels,
                         bool cropped, hp_error *error)
{
    ycbcr_state *state = hp_arena_alloc(pipeline->arena, 1, sizeof *state, error);
    if (!state)
        return false;
    *state = (ycbcr_state){.reader = reader, .kernels = kernels};
    hp_tensor tensor = reader->tensor;
    if (cropped) {
        state->x = reader->wanted[HP_AXIS_W].first;
        state->y = reader->wanted[HP_AXIS_H].first;
        tensor.shape.w = reader->wanted[HP_AXIS_W].end - state->x;
        tensor.shape.h = reader->wanted[HP_AXIS_H].end - state->y;
    }
    int64_t row_bytes = hp_pipeline_row_bytes(&tensor);
    hp_stage *stage = hp_pipeline_add_bands(pipeline, tensor.shape,
                                            hp_pipeline_band_height(pipeline, row_bytes, 1), error);
    if (!stage)
        return false;
    for (hp_task *task = stage->tasks; task < stage->tasks + stage->task_count; task++) {
        hp_range rows = wanted_rows(state, task->makes);
        task->needs = rows.first < rows.end
                          ? hp_ycbcr_needs(&reader->ycbcr, rows, reader->tensor.shape.h)
                          : (hp_range){0, 0};
    }
    state->scratch_start = tensor.interleaved ? hp_round_up(row_bytes, HP_ALIGNMENT) : 0;
    int64_t chroma_samples = reader->ycbcr.stride + (int64_t)2 * HP_YCBCR_PADDING;
    stage->scratch_bytes = state->scratch_start + 2 * chroma_samples * (int64_t)sizeof(int16_t);
    stage->run = run;
    stage->state = state;
    stage->out.tensor = tensor;
    return true;
}
