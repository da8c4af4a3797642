/* The kernel that changes a row's type. */
#ifndef HP_CPU_CONVERT_KERNEL_CONVERT_H
#define HP_CPU_CONVERT_KERNEL_CONVERT_H

#include "cpu/simd/streaming.h"

enum { CONVERT_STRETCH = 16 }; /* samples for each prefetch */

/* Returns the tally of these lanes. */
HP_INLINE int convert_vector(hp_convert_plan plan, hp_row in, hp_row out, int64_t at, int64_t lanes)
{
    vf x = hp_type_is_levels(in.type)
               ? hp_dequantize(load_bits(in.type, in.data, at, lanes), plan.in_range)
           : in.type == HP_BF16 ? hp_bfloat_widen(load_bits(in.type, in.data, at, lanes))
                                : load_values(in.type, in.data, at, lanes);
    if (hp_type_is_levels(out.type)) {
        vi levels = hp_quantize(x, plan.out_range, hp_type_max(out.type));
        store_bits(out.type, out.data, at, levels, lanes, false);
        return __builtin_expect(plan.counts_clamped, 0)
                   ? count_lanes(hp_is_clamped(&plan, x), lanes)
                   : 0;
    }
    if (out.type == HP_BF16) {
        store_bits(out.type, out.data, at, hp_bfloat_round(x), lanes, false);
        return count_lanes(hp_overflows_bfloat(x), lanes);
    }
    bool may_overflow = out.type == HP_F16 && in.type != HP_U8;
    if (may_overflow && plan.clip)
        x = vf_clamp(x, -HP_HALF_MAX, HP_HALF_MAX);
    store_values(out.type, out.data, at, x, lanes, out.stream);
    return may_overflow ? count_lanes(hp_overflows_half(x), lanes) : 0;
}

HP_INLINE int64_t convert_between(hp_convert_plan plan, hp_row in, hp_type in_type, hp_row out,
                                  hp_type out_type, int64_t count)
{
    in.type = in_type;
    out.type = out_type;
    const bool prefetch_out = switch_to_prefetching(&out);
    int64_t tally = 0, at = 0;
    for (int64_t whole = streamable(out, count); at + CONVERT_STRETCH <= whole;
         at += CONVERT_STRETCH) {
        prefetch_ahead(in.data, at * hp_type_bytes(in_type),
                       CONVERT_STRETCH * hp_type_bytes(in_type));
        if (prefetch_out)
            prefetch_ahead(out.data, at * hp_type_bytes(out_type),
                           CONVERT_STRETCH * hp_type_bytes(out_type));
        for (int64_t i = 0; i < CONVERT_STRETCH; i += LANES)
            tally += convert_vector(plan, in, out, at + i, LANES);
    }
    out.stream = false;
    for (; at + LANES <= count; at += LANES)
        tally += convert_vector(plan, in, out, at, LANES);
    return at < count ? tally + convert_vector(plan, in, out, at, count - at) : tally;
}

HP_INLINE int64_t convert_from(hp_convert_plan plan, hp_row in, hp_type in_type, hp_row out,
                               int64_t count)
{
    switch (out.type) {
    case HP_F32:
        return convert_between(plan, in, in_type, out, HP_F32, count);
    case HP_F16:
        return convert_between(plan, in, in_type, out, HP_F16, count);
    case HP_BF16:
        return convert_between(plan, in, in_type, out, HP_BF16, count);
    case HP_U8:
        return convert_between(plan, in, in_type, out, HP_U8, count);
    default:
        return convert_between(plan, in, in_type, out, HP_U16, count);
    }
}

HP_INLINE void copy_row(const uint8_t *in, hp_row out, int64_t bytes)
{
    const int64_t lines = LANES > 1 && out.stream ? bytes & -HP_ALIGNMENT : 0;
    const bool prefetch_out = switch_to_prefetching(&out);
    int64_t at = 0;
    for (; at < lines; at += sizeof(vi)) {
        prefetch_ahead(in, at, sizeof(vi));
        if (prefetch_out)
            prefetch_ahead(out.data, at, sizeof(vi));
        vi_store((uint8_t *)out.data + at, vi_load(in + at), !prefetch_out);
    }
    if (bytes < READ_AHEAD)
        prefetch_ahead(in, 0, bytes);
    memcpy((uint8_t *)out.data + at, in + at, bytes - at);
}

static int64_t convert(const hp_convert_plan *plan, hp_row in, hp_row out, int64_t count)
{
    if (in.type == out.type && !plan->clip) {
        copy_row(in.data, out, count * hp_type_bytes(in.type));
        return 0;
    }
    switch (in.type) {
    case HP_F32:
        return convert_from(*plan, in, HP_F32, out, count);
    case HP_F16:
        return convert_from(*plan, in, HP_F16, out, count);
    case HP_BF16:
        return convert_from(*plan, in, HP_BF16, out, count);
    case HP_U8:
        return convert_from(*plan, in, HP_U8, out, count);
    default:
        return convert_from(*plan, in, HP_U16, out, count);
    }
}

#endif
