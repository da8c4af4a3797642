#include "codecs/bmp/bmp_pixels.h"

/* BMP has no gray, so programs write it with one of two palettes: black and white, or one in which
 * each index is its own level. Returns the step between levels, or 0 for any other palette. */
static int gray_step(const hp_palette *palette)
{
    int step = palette->entries == 2 ? UINT8_MAX : 1;
    for (int i = 0; i < palette->entries; i++)
        for (int c = 0; c < 3; c++)
            if (palette->rgb[i][c] != i * step)
                return 0;
    return step;
}

static void plan_indices(hp_bmp_pixels *pixels, const hp_bmp_header *header,
                         const hp_read_options *options)
{
    /* A BMP's profile is for RGB. */
    int step = header->profile_bytes ? 0 : gray_step(&header->palette);
    pixels->indices = options->indexed || (options->keep_palette && !step);
    if (pixels->indices)
        step = 1;
    pixels->channels = step ? 1 : 3;
    memcpy(pixels->colours, header->palette.rgb, sizeof pixels->colours);
    for (int i = 0; step == 1 && i < HP_COUNT(pixels->colours); i++)
        pixels->colours[i][0] = (uint8_t)i;
}

static void plan_fields(hp_bmp_pixels *pixels, const uint32_t masks[4])
{
    bool alike = true;
    pixels->channels = masks[3] ? 4 : 3;
    pixels->whole_bytes = true;
    for (int c = 0; c < pixels->channels; c++) {
        int shift = masks[c] ? __builtin_ctz(masks[c]) : 0;
        uint32_t largest = masks[c] >> shift;
        pixels->fields[c].shift = shift;
        pixels->fields[c].largest = largest;
        pixels->whole_bytes &= largest == UINT8_MAX && shift % 8 == 0;
        alike &= largest == pixels->fields[0].largest;
        if (largest > UINT8_MAX)
            pixels->type = HP_U16;
        else /* rounded down, as Pillow does */
            for (uint32_t value = 1; value <= largest; value++)
                pixels->fields[c].levels[value] = (uint8_t)(value * UINT8_MAX / largest);
    }
    if (pixels->type == HP_U16)
        pixels->max_level = alike && pixels->fields[0].largest < UINT16_MAX
                                ? (int)pixels->fields[0].largest
                                : UINT16_MAX;
}

void hp_bmp_pixels_plan(hp_bmp_pixels *pixels, const hp_bmp_header *header,
                        const hp_read_options *options)
{
    *pixels = (hp_bmp_pixels){.bits = header->bits, .type = HP_U8};
    if (header->bits <= 8)
        plan_indices(pixels, header, options);
    else
        plan_fields(pixels, header->masks);
}

static void unpack_indices(const hp_bmp_pixels *pixels, const uint8_t *stored, uint8_t *samples,
                           int64_t count)
{
    int bits = pixels->bits, mask = (1 << bits) - 1;
    bool gray = pixels->channels == 1;
    for (int64_t x = 0, at = 0; x < count; x++, at += bits) {
        const uint8_t *colour = pixels->colours[stored[at >> 3] >> (8 - bits - (at & 7)) & mask];
        if (gray)
            samples[x] = colour[0];
        else
            memcpy(samples + 3 * x, colour, 3);
    }
}

static void unpack_bytes(const hp_bmp_pixels *pixels, const uint8_t *stored, uint8_t *samples,
                         int64_t count)
{
    int bytes = pixels->bits / 8, channels = pixels->channels;
    int red = pixels->fields[0].shift / 8, green = pixels->fields[1].shift / 8;
    int blue = pixels->fields[2].shift / 8, alpha = pixels->fields[3].shift / 8;
    for (int64_t x = 0; x < count; x++, stored += bytes, samples += channels) {
        samples[0] = stored[red];
        samples[1] = stored[green];
        samples[2] = stored[blue];
        if (channels == 4)
            samples[3] = stored[alpha];
    }
}

static void unpack_fields(const hp_bmp_pixels *pixels, const uint8_t *stored, void *samples,
                          int64_t count)
{
    int bytes = pixels->bits / 8;
    for (int64_t x = 0, at = 0; x < count; x++, stored += bytes) {
        uint32_t pixel = 0;
        for (int i = 0; i < bytes; i++)
            pixel |= (uint32_t)stored[i] << 8 * i;
        for (int c = 0; c < pixels->channels; c++, at++) {
            uint64_t largest = pixels->fields[c].largest;
            uint64_t value = pixel >> pixels->fields[c].shift & largest;
            if (pixels->type == HP_U8)
                ((uint8_t *)samples)[at] = pixels->fields[c].levels[value];
            else
                ((uint16_t *)samples)[at] =
                    largest ? (uint16_t)((value * pixels->max_level + largest / 2) / largest) : 0;
        }
    }
}

void hp_bmp_pixels_unpack(const hp_bmp_pixels *pixels, const uint8_t *stored, void *samples,
                          int64_t count)
{
    if (pixels->bits <= 8)
        unpack_indices(pixels, stored, samples, count);
    else if (pixels->whole_bytes)
        unpack_bytes(pixels, stored, samples, count);
    else
        unpack_fields(pixels, stored, samples, count);
}
