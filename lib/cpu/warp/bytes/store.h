/* Stores a vector of pixels in the output's format. */
#ifndef HP_CPU_WARP_BYTES_STORE_H
#define HP_CPU_WARP_BYTES_STORE_H

#include "cpu/warp/bytes/band.h"
#include "cpu/warp/bytes/primitives.h"

HP_INLINE void store_levels(int channels, pixel_format format, uint8_t *to, const vi *level)
{
    if (channels == 1 || !format.interleaved) {
        HP_UNROLL
        for (int c = 0; c < channels; c++)
            vi_store_u8(to + c * format.channel_stride, level[c]);
        return;
    }
    vu pixels = (vu)level[0];
    HP_UNROLL
    for (int c = 1; c < channels; c++)
        pixels |= (vu)level[c] << 8 * c;
    if (channels == 3)
        vi_store_u24(to, (vi)pixels);
    else
        store_whole_bits(channels == 2 ? HP_U16 : HP_F32, to, (vi)pixels, false);
}

/* The level of a *scaled* sum: a blend of what vf_from_byte gives, at a position inside the input.
 * It needs no clamp. Its weights are too large for any product to underflow, so BYTE_SCALE has
 * changed no rounding. */
HP_INLINE vi round_scaled(vf sum)
{
    return vi_round(sum * vf_set(255 / BYTE_SCALE));
}

/* `value` has a vector for each channel, which may be such `scaled` sums. */
HP_INLINE void store_pixels(int channels, pixel_format format, uint8_t *to, const vf *value,
                            bool scaled)
{
    if (format.type == HP_U8) {
        vi level[HP_MAX_PIXEL_CHANNELS];
        HP_UNROLL
        for (int c = 0; c < channels; c++)
            level[c] = scaled ? round_scaled(value[c]) : hp_quantize(value[c], 255, 255);
        store_levels(channels, format, to, level);
        return;
    }
    HP_UNROLL
    for (int c = 0; c < channels; c++)
        store_values(format.type, to + c * format.channel_stride, 0,
                     scaled ? value[c] * vf_set(1 / BYTE_SCALE) : value[c], LANES, false);
}

#endif
