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

/* What presets end with. Restating what is known lets the loop drop its choices. */
HP_INLINE int64_t normalize_bytes(hp_point_row row, hp_row out, int64_t whole)
{
    row.in.type = HP_U8;
    row.operand.data = NULL;
    out.type = HP_F32;
    return point_by(HP_POINT_NORMALIZE, row, out, whole);
}

/* The same for halves, which pays for counting those that overflow. */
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
    if (plan->op == HP_POINT_NORMALIZE && row->in.type == HP_U8 && out.type == HP_F32)
        tally = normalize_bytes(*row, out, whole);
    else if (halves && plan->op == HP_POINT_NORMALIZE)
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
