#include "codecs/tiff/module/tiff_rows.h"

#include <string.h>

#include "codecs/samples.h"
#include "core/fp16.h"
#include "core/strided.h"

/* Samples that do not fill bytes follow one another, with the high bit first. */
static void unpack(const hp_tiff_pixels *pixels, const uint8_t *from, void *to, int64_t count)
{
    int bits = pixels->bits, bytes = hp_type_bytes(pixels->stored), held = 0;
    uint32_t window = 0, mask = (1u << bits) - 1;
    uint32_t sign = hp_type_kind(pixels->stored) == 'i' ? 1u << (bits - 1) : 0;
    for (int64_t i = 0; i < count; i++) {
        for (; held < bits; held += 8)
            window = window << 8 | *from++;
        held -= bits;
        hp_level_set(to, bytes, i, ((window >> held & mask) ^ sign) - sign);
    }
}

/* `row` is at the run's first pixel. Extra samples are stretched to the range of the colours. */
static void look_up(const hp_tiff_pixels *pixels, hp_tiff_run run, hp_type type, uint8_t *row)
{
    int from = hp_type_bytes(pixels->stored), to = hp_type_bytes(type);
    uint32_t top = (1u << pixels->bits) - 1, range = (uint32_t)hp_type_max(type);
    for (int64_t x = 0; x < run.width; x++, row += (int64_t)(pixels->samples + 2) * to) {
        for (int i = 0; i < run.samples; i++) {
            uint32_t level = hp_level_at(run.data, from, x * run.samples + i);
            int sample = run.first_sample + i;
            for (int c = 0; sample == 0 && c < 3; c++)
                hp_level_set(row, to, c, hp_level_at(pixels->colours, to, 3 * level + c));
            if (sample > 0)
                hp_level_set(row, to, sample + 2, hp_level_rescale(level, top, range));
        }
    }
}

static void copy_run(hp_tiff_run run, const hp_view *view, int64_t z, int64_t y)
{
    const hp_tensor *tensor = &view->tensor;
    int bytes = hp_type_bytes(tensor->type);
    int64_t step = (tensor->interleaved ? tensor->shape.c : 1) * bytes;
    int64_t run_step = (int64_t)run.samples * bytes;
    if (tensor->interleaved && run_step == step) {
        memcpy(hp_view_row(view, z, y) + run.x * step, run.data, run.width * step);
        return;
    }
    for (int64_t i = 0; i < run.samples; i++) {
        int64_t c = run.first_sample + i;
        uint8_t *to = tensor->interleaved ? hp_view_row(view, z, y) + c * bytes
                                          : hp_view_row(view, c * tensor->shape.d + z, y);
        hp_copy_samples(to + run.x * step, step, run.data + i * bytes, run_step, run.width, bytes);
    }
}

/* Gives each nodata sample the float that marks a hole. Returns how many of them had been counted
 * as changed by the conversion, which they are not. */
static int64_t mend_holes(const hp_tiff_pixels *pixels, const hp_reader *reader,
                          const uint8_t *stored, float *floats, int64_t count)
{
    int bytes = hp_type_bytes(pixels->stored);
    float unused;
    int64_t holes = 0;
    for (int64_t i = 0; i < count; i++) {
        if (memcmp(stored + i * bytes, &pixels->hole_bits, bytes) == 0) {
            floats[i] = (float)reader->description.hole.value;
            holes++;
        }
    }
    return holes * hp_decode_opaque(pixels->stored, &pixels->hole_bits, &unused, 1,
                                    reader->options.narrowing);
}

int64_t hp_tiff_place_run(const hp_tiff_pixels *pixels, const hp_reader *reader, hp_tiff_run run,
                          const hp_view *view, int64_t z, int64_t y, void *scratch)
{
    const hp_tensor *tensor = &reader->tensor;
    int64_t count = run.width * run.samples, lost = 0;
    float *floats = scratch;
    if (pixels->bits % 8) {
        unpack(pixels, run.data, floats + count, count);
        run.data = (const uint8_t *)(floats + count);
    }
    if (pixels->colours) {
        int64_t at = run.x * tensor->shape.c * hp_type_bytes(tensor->type);
        look_up(pixels, run, tensor->type, hp_view_row(view, z, y) + at);
        return 0;
    }
    if (tensor->type != pixels->stored) {
        lost = hp_decode_opaque(pixels->stored, run.data, floats, count, reader->options.narrowing);
        if (reader->description.hole.kind && pixels->bits > 16)
            lost -= mend_holes(pixels, reader, run.data, floats, count);
        run.data = scratch;
    }
    copy_run(run, view, z, y);
    return lost;
}

bool hp_tiff_rows_need_finishing(const hp_tiff_pixels *pixels)
{
    return pixels->associated || hp_tiff_is_inverted(pixels);
}

/* Divides sample `i` of a pixel by its sample `alpha`, unless that is 0. */
static void unassociate(void *pixel, hp_type type, int i, int alpha, uint32_t top)
{
    if (type == HP_F64) {
        double *values = pixel;
        values[i] /= values[alpha] != 0 ? values[alpha] : 1;
    } else if (type == HP_F32) {
        float *values = pixel;
        values[i] /= values[alpha] != 0 ? values[alpha] : 1;
    } else if (type == HP_F16) {
        uint16_t *values = pixel;
        float weight = hp_half_widen(values[alpha]);
        values[i] = hp_half_round(hp_half_widen(values[i]) / (weight != 0 ? weight : 1));
    } else {
        int bytes = hp_type_bytes(type);
        uint32_t level = hp_level_at(pixel, bytes, i), weight = hp_level_at(pixel, bytes, alpha);
        if (weight && weight < top)
            hp_level_set(pixel, bytes, i,
                         (uint32_t)hp_min(hp_level_rescale(level, weight, top), top));
    }
}

void hp_tiff_finish_row(const hp_tiff_pixels *pixels, const hp_reader *reader, uint8_t *row)
{
    hp_type type = reader->tensor.type;
    hp_range columns = reader->wanted[HP_AXIS_W];
    int bytes = hp_type_bytes(type), added = pixels->colours ? 2 : 0;
    int colours = hp_tiff_colour_samples(pixels) + added;
    uint32_t top = type == HP_BOOL                 ? 1
                   : reader->description.max_level ? (uint32_t)reader->description.max_level
                                                   : (uint32_t)hp_type_max(type);
    bool inverted = hp_tiff_is_inverted(pixels);
    for (int64_t x = columns.first; x < columns.end; x++) {
        uint8_t *pixel = row + x * reader->tensor.shape.c * bytes;
        for (int i = 0; i < colours; i++) {
            if (pixels->associated)
                unassociate(pixel, type, i, pixels->alpha + added, top);
            if (inverted)
                hp_level_set(pixel, bytes, i, top - hp_level_at(pixel, bytes, i));
        }
    }
}
