/* The stages at the two ends of a pipeline. */
#include "codecs/array/spans.h"
#include "pipeline/stages.h"
#include "plan/opaque.h"

static hp_stage *add_rows(hp_pipeline *pipeline, const hp_tensor *tensor, int64_t least_rows,
                          hp_error *error)
{
    int64_t height = hp_pipeline_band_height(pipeline, hp_pipeline_row_bytes(tensor), least_rows);
    return hp_pipeline_add_bands(pipeline, tensor->shape, height / least_rows * least_rows, error);
}

static bool run_read(void *state, const hp_work *work, hp_error *error)
{
    hp_reader *reader = state;
    return reader->read(reader, &work->out, work->makes, error);
}

static void report_read(void *reader, hp_warnings *warnings)
{
    hp_reader_report(reader, warnings);
}

static bool run_recolour(void *state, const hp_work *work, hp_error *error)
{
    (void)error;
    const hp_reader *reader = state;
    reader->recolour(reader, &work->in, &work->out, work->makes);
    return true;
}

/* Each block row is one row of bytes to the scheduler. */
static hp_stage *add_block_rows(hp_pipeline *pipeline, hp_reader *reader, hp_error *error)
{
    enum { TASK_PIXELS = 1 << 18 }; /* this outweighs starting a decoder */
    int threads = pipeline->watcher ? pipeline->watcher->usual_threads : pipeline->threads;
    int64_t task_pixels = pipeline->band_bytes ? pipeline->band_bytes : TASK_PIXELS;
    if (!reader->plan_ycbcr(reader, threads > 1 ? task_pixels : 0, error))
        return NULL;
    const hp_ycbcr *layout = &reader->ycbcr;
    int64_t bytes = hp_ycbcr_offset(layout, layout->planes, 0);
    hp_shape shape = {1, 1, 1, hp_div_up(reader->tensor.shape.h, layout->height),
                      bytes + HP_YCBCR_PADDING};
    int64_t rows = hp_pipeline_band_height(pipeline, bytes / layout->height, layout->height);
    hp_stage *stage = hp_pipeline_add_bands(
        pipeline, shape, reader->ordered ? rows / layout->height : reader->least_rows, error);
    if (stage)
        stage->out.tensor = (hp_tensor){shape, HP_U8, false};
    return stage;
}

bool hp_stages_add_reader(hp_pipeline *pipeline, hp_reader *reader, const hp_kernels *kernels,
                          bool cropped, hp_error *error)
{
    hp_stage *stage = reader->plan_ycbcr
                          ? add_block_rows(pipeline, reader, error)
                          : add_rows(pipeline, &reader->tensor, reader->least_rows, error);
    if (!stage)
        return false;
    stage->run = run_read;
    stage->report = report_read;
    stage->state = reader;
    stage->ordered = reader->ordered;
    pipeline->held_bytes += reader->held_bytes;
    if (!reader->plan_ycbcr)
        stage->out.tensor = reader->tensor;
    else if (!hp_stages_add_ycbcr(pipeline, reader, kernels, cropped, error))
        return false;
    if (!reader->recolour)
        return true;
    stage = add_rows(pipeline, &reader->recoloured, 1, error);
    if (!stage)
        return false;
    stage->run = run_recolour;
    stage->state = reader;
    stage->out.tensor = reader->recoloured;
    return true;
}

bool hp_stages_add_tensor(hp_pipeline *pipeline, const hp_view *whole, hp_error *error)
{
    hp_stage *stage = hp_pipeline_add(pipeline, 0, error);
    if (stage)
        stage->out = *whole;
    return stage != NULL;
}

static bool run_opaque_copy(void *state, const hp_work *work, hp_error *error)
{
    (void)state, (void)error;
    hp_opaque_copy(&work->in, &work->out, work->makes);
    return true;
}

static bool run_encoding(void *state, const hp_work *work, hp_error *error)
{
    (void)state, (void)error;
    const hp_tensor *out = &work->out.tensor;
    int64_t count = hp_tensor_row_bytes(out) / hp_type_bytes(out->type);
    for (int64_t plane = 0; plane < hp_tensor_planes(out); plane++)
        for (int64_t y = work->makes.first; y < work->makes.end; y++)
            hp_encode_opaque(out->type,
                             (const float *)(const void *)hp_view_row(&work->in, plane, y),
                             hp_view_row(&work->out, plane, y), count);
    return true;
}

static bool add_row_by_row(hp_pipeline *pipeline, bool (*run)(void *, const hp_work *, hp_error *),
                           const hp_tensor *out, hp_error *error)
{
    hp_stage *stage = add_rows(pipeline, out, 1, error);
    if (!stage)
        return false;
    stage->run = run;
    stage->out.tensor = *out;
    return true;
}

bool hp_stages_add_opaque_copy(hp_pipeline *pipeline, const hp_tensor *out, hp_error *error)
{
    return add_row_by_row(pipeline, run_opaque_copy, out, error);
}

bool hp_stages_add_encoding(hp_pipeline *pipeline, const hp_tensor *out, hp_error *error)
{
    return add_row_by_row(pipeline, run_encoding, out, error);
}

static bool run_pack(void *state, const hp_work *work, hp_error *error)
{
    const hp_writer *writer = state;
    hp_range rows = {work->needs.first + (work->index > 0), work->needs.end};
    return writer->pack(writer, &work->in, rows, work->scratch,
                        hp_view_row(&work->out, 0, work->index), error);
}

static bool run_write(void *state, const hp_work *work, hp_error *error)
{
    hp_writer *writer = state;
    return writer->write(writer, &work->in, work->needs, error);
}

/* Each packet is a row of bytes, so that the ring puts them in order and bounds their number. */
static bool add_packing(hp_pipeline *pipeline, hp_writer *writer, hp_error *error)
{
    hp_stage *stage =
        hp_pipeline_add_bands(pipeline, writer->tensor.shape, writer->least_rows, error);
    if (!stage)
        return false;
    for (int64_t i = 0; i < stage->task_count; i++) {
        stage->tasks[i].needs.first -= i > 0;
        stage->tasks[i].makes = (hp_range){i, i + 1};
    }
    stage->run = run_pack;
    stage->state = writer;
    stage->scratch_bytes = writer->scratch_bytes;
    stage->out.tensor =
        (hp_tensor){{1, 1, 1, stage->task_count, writer->packet_bytes}, HP_U8, false};
    return true;
}

/* Adds a stage that takes the last one's rows in order. If it takes a small tensor whole, that is
 * laid out as an array, so that it can be written with no copy and in one system call. */
static hp_stage *add_sink(hp_pipeline *pipeline, int64_t least_rows, hp_error *error)
{
    hp_view *rows = &pipeline->last->out;
    int64_t height = hp_tensor_rows(&rows->tensor), row_bytes = hp_tensor_row_bytes(&rows->tensor);
    int64_t bytes = hp_mul(height, hp_pipeline_row_bytes(&rows->tensor));
    if (!rows->data && least_rows >= height && bytes <= HP_SMALL_ARRAY_BYTES) {
        *rows = (hp_view){.tensor = rows->tensor,
                          .data = hp_arena_alloc(pipeline->arena, bytes, 1, error),
                          .row_stride = row_bytes,
                          .plane_stride = row_bytes * height,
                          .capacity = height};
        if (!rows->data)
            return NULL;
    }
    hp_stage *stage = add_rows(pipeline, &rows->tensor, least_rows, error);
    if (stage)
        stage->ordered = true;
    return stage;
}

bool hp_stages_add_writer(hp_pipeline *pipeline, hp_writer *writer, hp_error *error)
{
    if (writer->pack && !add_packing(pipeline, writer, error))
        return false;
    hp_stage *stage = add_sink(pipeline, writer->pack ? 1 : writer->least_rows, error);
    if (!stage)
        return false;
    stage->run = run_write;
    stage->state = writer;
    return true;
}

static bool run_consumer(void *state, const hp_work *work, hp_error *error)
{
    const hp_row_consumer *consumer = state;
    return consumer->take(consumer->state, &work->in, work->needs, error);
}

bool hp_stages_add_consumer(hp_pipeline *pipeline, hp_row_consumer *consumer, int64_t least_rows,
                            hp_error *error)
{
    hp_stage *stage = add_sink(pipeline, least_rows, error);
    if (!stage)
        return false;
    stage->run = run_consumer;
    stage->state = consumer;
    return true;
}
