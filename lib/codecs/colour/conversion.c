#include "codecs/colour/conversion.h"

#include "core/fp16.h"

enum { RUN_PIXELS = 512, MOST_COLOURS = 4 };

/* One channel of a run of pixels. */
typedef struct {
    void *data;
    hp_type type;
    int64_t step; /* in samples */
} channel;

/* Where a run of pixels lies. */
typedef struct {
    int64_t x, y, z;
    int pixels;
} run;

static channel channel_of(const hp_view *view, int64_t c, run at)
{
    const hp_tensor *tensor = &view->tensor;
    int64_t step = tensor->interleaved ? tensor->shape.c : 1;
    uint8_t *row = hp_view_row(view, tensor->interleaved ? at.z : c * tensor->shape.d + at.z, at.y);
    int64_t first = at.x * step + (tensor->interleaved ? c : 0);
    return (channel){row + first * hp_type_bytes(tensor->type), tensor->type, step};
}

/* Levels come by value. Those that a reader has left unset may be anything, so they are limited. */
static void load(channel from, int max_level, float *to, int64_t step, int count)
{
    for (int64_t i = 0; from.type == HP_U8 && i < count; i++)
        to[i * step] = (float)hp_min(((const uint8_t *)from.data)[i * from.step], max_level);
    for (int64_t i = 0; from.type == HP_U16 && i < count; i++)
        to[i * step] = (float)hp_min(((const uint16_t *)from.data)[i * from.step], max_level);
    for (int64_t i = 0; from.type == HP_F16 && i < count; i++)
        to[i * step] = hp_half_widen(((const uint16_t *)from.data)[i * from.step]);
    for (int64_t i = 0; from.type == HP_F32 && i < count; i++)
        to[i * step] = ((const float *)from.data)[i * from.step];
}

/* Stores values in which `one` stands for 1. For levels, none may be below 0 or above that. */
static void store(const float *from, int64_t step, double one, channel to, int count)
{
    double scale = (hp_type_is_levels(to.type) ? hp_type_max(to.type) : 1) / one;
    for (int64_t i = 0; to.type == HP_U8 && i < count; i++)
        ((uint8_t *)to.data)[i * to.step] = (uint8_t)(from[i * step] * scale + 0.5);
    for (int64_t i = 0; to.type == HP_U16 && i < count; i++)
        ((uint16_t *)to.data)[i * to.step] = (uint16_t)(from[i * step] * scale + 0.5);
    for (int64_t i = 0; to.type == HP_F16 && i < count; i++)
        ((uint16_t *)to.data)[i * to.step] = hp_half_round((float)(from[i * step] * scale));
    for (int64_t i = 0; to.type == HP_F32 && i < count; i++)
        ((float *)to.data)[i * to.step] = (float)(from[i * step] * scale);
}

/* Inks are stored inverted, so a sample is the share of the light that its ink leaves. */
static void mix_inks(const hp_view *in, const hp_view *out, run at)
{
    const void *inks = channel_of(in, 0, at).data;
    void *rgb = channel_of(out, 0, at).data;
    const uint8_t *bytes = inks;
    const uint16_t *words = inks;
    for (int x = 0; in->tensor.type == HP_U8 && x < at.pixels; x++)
        for (int c = 0; c < 3; c++)
            ((uint8_t *)rgb)[3 * x + c] =
                (uint8_t)((bytes[4 * x + c] * bytes[4 * x + 3] + 127) / 255);
    for (int x = 0; in->tensor.type == HP_U16 && x < at.pixels; x++)
        for (int c = 0; c < 3; c++)
            ((uint16_t *)rgb)[3 * x + c] =
                (uint16_t)(((uint32_t)words[4 * x + c] * words[4 * x + 3] + 32767) / 65535);
}

/* Little CMS takes and gives samples of the `type`, with levels that fill it. */
static void apply_transform(const hp_conversion *conversion, hp_type type, float *samples,
                            int pixels)
{
    float in[RUN_PIXELS * MOST_COLOURS], out[RUN_PIXELS * MOST_COLOURS];
    int colours = conversion->colours;
    double one = (double)hp_max(conversion->max_level, 1);
    store(samples, 1, one, (channel){in, type, 1}, colours * pixels);
    /* As floats, it takes inks only as percentages, and not inverted. */
    for (int i = 0; type == HP_F32 && colours == 4 && i < colours * pixels; i++)
        in[i] = 100 * (1 - in[i]);
    cmsDoTransform(conversion->transform, in, out, (cmsUInt32Number)pixels);
    load((channel){out, type, 1}, UINT16_MAX, samples, 1, (int)hp_min(colours, 3) * pixels);
}

/* Light that is emitted where alpha is 0 is left as it is. */
static void weigh(float *samples, int colours, const float *alpha, bool multiply, int pixels)
{
    for (int x = 0; x < pixels; x++, samples += colours)
        for (int c = 0; alpha[x] > 0 && c < colours; c++)
            samples[c] = multiply ? samples[c] * alpha[x] : samples[c] / alpha[x];
}

static void convert_as_floats(const hp_conversion *conversion, const hp_view *in,
                              const hp_view *out, run at)
{
    float samples[RUN_PIXELS * MOST_COLOURS], other[RUN_PIXELS] = {0};
    int colours = conversion->colours, made = (int)hp_min(colours, 3);
    for (int c = 0; c < colours; c++)
        load(channel_of(in, c, at), conversion->max_level, samples + c, colours, at.pixels);
    for (int64_t c = colours; c < in->tensor.shape.c; c++) {
        load(channel_of(in, c, at), conversion->max_level, other, 1, at.pixels);
        store(other, 1, (double)hp_max(conversion->max_level, 1),
              channel_of(out, c - colours + made, at), at.pixels);
    }
    if (conversion->premultiplied)
        weigh(samples, colours, other, false, at.pixels);
    bool in_levels = conversion->transform && hp_type_is_levels(out->tensor.type);
    if (conversion->transform)
        apply_transform(conversion, in_levels ? out->tensor.type : HP_F32, samples, at.pixels);
    else
        hp_formula_apply(conversion->formula, samples, colours, at.pixels);
    if (conversion->premultiplied)
        weigh(samples, made, other, true, at.pixels);
    for (int c = 0; c < made; c++)
        store(samples + c, made, in_levels ? hp_type_max(out->tensor.type) : 1,
              channel_of(out, c, at), at.pixels);
}

void hp_conversion_run(const hp_conversion *conversion, const hp_view *in, const hp_view *out,
                       hp_range rows)
{
    hp_shape shape = in->tensor.shape;
    bool as_stored = conversion->transform && shape.c == conversion->colours &&
                     (in->tensor.interleaved || shape.c == 1) &&
                     hp_type_is_levels(out->tensor.type) &&
                     (float)conversion->max_level == hp_type_max(out->tensor.type);
    run at;
    for (at.z = 0; at.z < shape.d; at.z++)
        for (at.y = rows.first; at.y < rows.end; at.y++)
            for (at.x = 0; at.x < shape.w; at.x += at.pixels) {
                at.pixels = (int)hp_min(shape.w - at.x, RUN_PIXELS);
                if (as_stored)
                    cmsDoTransform(conversion->transform, channel_of(in, 0, at).data,
                                   channel_of(out, 0, at).data, (cmsUInt32Number)at.pixels);
                else if (conversion->transform || conversion->formula)
                    convert_as_floats(conversion, in, out, at);
                else
                    mix_inks(in, out, at);
            }
}
