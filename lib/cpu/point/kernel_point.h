/* The kernels that work sample by sample: point plans and fill. */
#ifndef HP_CPU_POINT_KERNEL_POINT_H
#define HP_CPU_POINT_KERNEL_POINT_H

#include "cpu/simd/streaming.h"
#include "plan/fill_math.h"
#include "plan/point_math.h"

/* These return the plan's tally. */
HP_INLINE int point_vector(hp_point_op op, hp_point_row row, float low, float high, hp_row out,
                           int64_t at, int64_t lanes)
{
    vf x = load_values(row.in.type, row.in.data, at, lanes);
    vf y = row.operand.data ? load_values(row.operand.type, row.operand.data, at, lanes)
                            : vf_set(row.constant);
    vf result = hp_point(op, x, y, row.per_channel, low, high);
    store_values(out.type, out.data, at, result, lanes, out.stream);
    return hp_point_counts(op, out.type) ? count_lanes(hp_overflows_half(result), lanes) : 0;
}

HP_INLINE int64_t point_by(hp_point_op op, hp_point_row row, hp_row out, int64_t whole)
{
    float low = row.plan->low, high = row.plan->high;
    int64_t tally = 0;
    for (int64_t at = 0; at < whole; at += LANES)
        tally += point_vector(op, row, low, high, out, at, LANES);
    return tally;
}

/* Restating the types lets the loop drop its choices, which pays for counting overflows. */
HP_INLINE int64_t halves_by(hp_point_op op, hp_point_row row, hp_row out, int64_t whole)
{
    row.in.type = out.type = HP_F16;
    row.operand.type = HP_F32;
    return point_by(op, row, out, whole);
}

static int64_t point(const hp_point_row *row, hp_row out, int64_t count)
{
    const hp_point_plan *plan = row->plan;
    int64_t whole = streamable(out, count - count % LANES), tally;
    bool halves = row->in.type == HP_F16 && out.type == HP_F16 &&
                  (!row->operand.data || row->operand.type == HP_F32);
    /* The common operations get loops of their own. The rest choose anew for each vector, which
     * the branch predictor makes cheap. */
    if (halves && plan->op == HP_POINT_NORMALIZE)
        tally = halves_by(HP_POINT_NORMALIZE, *row, out, whole);
    else if (halves && plan->op == HP_POINT_MULTIPLY)
        tally = halves_by(HP_POINT_MULTIPLY, *row, out, whole);
    else if (halves)
        tally = halves_by(plan->op, *row, out, whole);
    else if (plan->op == HP_POINT_NORMALIZE)
        tally = point_by(HP_POINT_NORMALIZE, *row, out, whole);
    else if (plan->op == HP_POINT_PREMULTIPLY || plan->op == HP_POINT_MULTIPLY)
        tally = point_by(HP_POINT_MULTIPLY, *row, out, whole);
    else if (plan->op == HP_POINT_UNPREMULTIPLY)
        tally = point_by(HP_POINT_UNPREMULTIPLY, *row, out, whole);
    else
        tally = point_by(plan->op, *row, out, whole);
    out.stream = false;
    for (int64_t at = whole; at < count; at += LANES)
        tally += point_vector(plan->op, *row, plan->low, plan->high, out, at, count - at);
    return tally;
}

HP_INLINE void scale_vector(hp_level_formula formula, const uint8_t *levels, hp_row out, int64_t at,
                            int64_t lanes)
{
    vf x = vf_from_int(load_bits(HP_U8, levels, at, lanes));
    if (formula.direct) {
        x = vf_fma(x, vf_set(formula.head[0]), vf_set(formula.shift));
    } else {
        x = vf_fma(x, vf_set(formula.head[0]), x * vf_set(formula.tail[0])) + vf_set(formula.shift);
        x = vf_fma(x, vf_set(formula.head[1]), x * vf_set(formula.tail[1]));
    }
    if (out.type == HP_BF16)
        store_bits(HP_BF16, out.data, at, hp_bfloat_round(x), lanes, false);
    else
        store_values(out.type, out.data, at, x, lanes, out.stream);
}

/* The whole vectors of the first `count` levels. Returns how far it got. */
HP_INLINE int64_t scale_vectors(bool direct, bool stream, hp_level_formula formula,
                                const uint8_t *levels, hp_row out, int64_t count)
{
    formula.direct = direct;
    out.stream = stream;
    int64_t at = 0;
    for (; at + 4 * (int64_t)LANES <= count; at += 4 * (int64_t)LANES) {
        if (!stream) /* a caller's tensor is seldom in the cache */
            prefetch_ahead(out.data, at * hp_type_bytes(out.type),
                           4 * LANES * hp_type_bytes(out.type));
        HP_UNROLL
        for (int64_t v = 0; v < 4; v++)
            scale_vector(formula, levels, out, at + v * LANES, LANES);
    }
    for (; at + LANES <= count; at += LANES)
        scale_vector(formula, levels, out, at, LANES);
    return at;
}

HP_INLINE void scale_levels_to(hp_type type, hp_level_formula formula, const uint8_t *levels,
                               hp_row out, int64_t count)
{
    out.type = type;
    int64_t at = out.stream       ? scale_vectors(formula.direct, true, formula, levels, out,
                                                  streamable(out, count))
                 : formula.direct ? scale_vectors(true, false, formula, levels, out, count)
                                  : scale_vectors(false, false, formula, levels, out, count);
    out.stream = false;
    for (; at < count; at += LANES)
        scale_vector(formula, levels, out, at, count - at);
}

static void scale_levels(const hp_level_formula *formula, const uint8_t *levels, hp_row out,
                         int64_t count)
{
    if (out.type == HP_F32)
        scale_levels_to(HP_F32, *formula, levels, out, count);
    else if (out.type == HP_F16)
        scale_levels_to(HP_F16, *formula, levels, out, count);
    else
        scale_levels_to(HP_BF16, *formula, levels, out, count);
}

static void fill(const hp_fill_plan *plan, uint64_t index, hp_row out, int64_t count)
{
    hp_fill_plan local = *plan;
    for (int64_t at = 0; at < count; at += LANES, index += LANES) {
        vf value = vf_set(local.start);
        if (!local.constant) {
            vu start = (vu)vi_set((int32_t)(uint32_t)index), low = start + (vu)vi_lanes();
            vu carry = (start & ~low) >> 31;
            vu high = (vu)vi_set((int32_t)(uint32_t)(index >> 32)) + carry;
            value = hp_fill_value(&local, hp_fill_bits(local.seed, low, high));
        }
        store_values(out.type, out.data, at, value, count - at, out.stream);
    }
}

#endif
