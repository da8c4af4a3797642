#include "cpu/point/fusion.h"

#include <string.h>

#include "cpu/cpu.h"

enum { LEVELS = 256, LEAST_SAMPLES = 8 * LEVELS }; /* in a channel, to repay trying the formula */

/* Whether `plan` treats all samples of a channel alike, and so that the formula may match it. */
static bool may_join(const hp_plan *plan)
{
    if (plan->in.interleaved || plan->out.interleaved || hp_type_is_levels(plan->out.type))
        return false;
    if (plan->kind == HP_PLAN_CONVERT)
        return hp_shape_count(&plan->in.shape) == hp_shape_count(&plan->out.shape);
    const hp_point_plan *point = &plan->point;
    return plan->kind == HP_PLAN_POINT &&
           (point->op <= HP_POINT_DIVIDE || point->op == HP_POINT_NORMALIZE) &&
           point->operand.count == (point->operand.stride[HP_AXIS_C] ? plan->in.shape.c : 1);
}

static float operand_of(const hp_point_plan *point, int64_t channel)
{
    return point->operand.data[channel * point->operand.stride[HP_AXIS_C]];
}

/* Gathers the factors before the plans' shift, and those after it. */
static hp_level_formula guess_formula(const hp_plan *plans, int count, int64_t channel, bool direct)
{
    double factors[2] = {1.0 / (plans->kind == HP_PLAN_CONVERT ? plans->convert.in_range : 255), 1};
    double *factor = factors;
    hp_level_formula formula = {0};
    for (const hp_plan *plan = plans; plan < plans + count; plan++) {
        if (plan->kind != HP_PLAN_POINT)
            continue;
        hp_point_op op = plan->point.op;
        float operand = operand_of(&plan->point, channel);
        if (op == HP_POINT_MULTIPLY) {
            *factor *= operand;
        } else if (op == HP_POINT_DIVIDE) {
            *factor /= operand;
        } else {
            formula.shift = op == HP_POINT_ADD ? operand : -operand;
            factor = &factors[1];
        }
        if (op == HP_POINT_NORMALIZE)
            *factor /= plan->point.per_channel[channel];
    }
    if (direct)
        return (hp_level_formula){{(float)(factors[0] * factors[1])},
                                  .shift = (float)(formula.shift * factors[1]),
                                  .direct = true};
    for (int i = 0; i < 2; i++) {
        formula.head[i] = (float)factors[i];
        formula.tail[i] = (float)(factors[i] - formula.head[i]);
    }
    return formula;
}

static bool matches(const hp_level_formula *formula, const hp_plan *plans, int count,
                    int64_t channel, const hp_kernels *kernels)
{
    uint8_t levels[LEVELS];
    for (int i = 0; i < LEVELS; i++)
        levels[i] = (uint8_t)i;
    float room[2][LEVELS];
    hp_row in = {levels, HP_U8, false};
    for (int i = 0; i < count; i++) {
        const hp_point_plan *point = &plans[i].point;
        hp_row out = {room[i % 2], plans[i].out.type, false};
        int64_t tally;
        if (plans[i].kind == HP_PLAN_CONVERT) {
            tally = kernels->convert(&plans[i].convert, in, out, LEVELS);
        } else {
            hp_point_row row = {point, in, .constant = operand_of(point, channel),
                                .per_channel =
                                    point->per_channel ? point->per_channel[channel] : 1};
            tally = kernels->point(&row, out, LEVELS);
        }
        if (tally)
            return false;
        in = out;
    }
    hp_row own = {room[count % 2], in.type, false};
    kernels->scale_levels(formula, levels, own, LEVELS);
    return memcmp(own.data, in.data, (size_t)LEVELS * hp_type_bytes(in.type)) == 0;
}

/* Sets a formula for each channel. Returns whether they all match the plans. */
static bool find_formulas(hp_level_formula *formulas, const hp_plan *plans, int count,
                          const hp_kernels *kernels)
{
    for (int64_t c = 0; c < plans->in.shape.c; c++) {
        formulas[c] = guess_formula(plans, count, c, true);
        if (plans[count - 1].out.type != HP_F32 && matches(&formulas[c], plans, count, c, kernels))
            continue;
        formulas[c] = guess_formula(plans, count, c, false);
        if (!matches(&formulas[c], plans, count, c, kernels))
            return false;
    }
    return true;
}

/* How many of the plans are worth trying. A conversion alone is as quick as it is. */
static int count_candidates(const hp_plan *plans, int count)
{
    enum { MOST = 8 };
    const hp_tensor *in = &plans->in;
    if (in->type != HP_U8 || hp_shape_count(&in->shape) / in->shape.c < LEAST_SAMPLES)
        return 0;
    int found = 0;
    while (found < hp_min(count, MOST) && may_join(&plans[found]))
        found++;
    return found == 1 && plans->kind == HP_PLAN_CONVERT ? 0 : found;
}

int hp_cpu_prepare_fused(hp_cpu_plan *cpu, const hp_plan *plans, int count,
                         const hp_kernels *kernels, hp_arena *arena, hp_error *error)
{
    int fused = count_candidates(plans, count);
    if (fused == 0)
        return hp_cpu_prepare(cpu, plans, kernels, arena, error);
    hp_plan *whole = hp_arena_alloc(arena, 1, sizeof *whole, error);
    hp_level_formula *formulas =
        whole ? hp_arena_alloc(arena, plans->in.shape.c, sizeof *formulas, error) : NULL;
    if (!formulas)
        return 0;
    while (fused > 0 && !find_formulas(formulas, plans, fused, kernels))
        fused--;
    if (fused == 0)
        return hp_cpu_prepare(cpu, plans, kernels, arena, error);
    *whole = (hp_plan){HP_PLAN_POINT, plans->in, plans[fused - 1].out};
    *cpu = (hp_cpu_plan){.plan = whole, .kernels = kernels, .least_rows = 1, .formulas = formulas};
    return fused;
}
