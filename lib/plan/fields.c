#include "plan/fields.h"

#include <math.h>

#include "core/fp16.h"
#include "plan/taps.h"

#define AS_NUMBERS "--keep-values takes them as plain numbers"

/* What .flo files usually hold where the flow is unknown. */
#define UNKNOWN_FLOW 1e10f

static float rounded(float value, hp_type type)
{
    if (type == HP_BF16 && !isnan(value)) {
        uint32_t bits = hp_float_bits(value);
        return hp_float_from_bits((bits + 0x7fff + (bits >> 16 & 1)) & 0xffff0000);
    }
    return type == HP_F16 ? hp_half_widen(hp_half_round(value)) : value;
}

static bool are_same(float a, float b)
{
    return a == b || (isnan(a) && isnan(b));
}

bool hp_field_refuse(const hp_chain *chain, const char *what, hp_error *error)
{
    return hp_fail(
        error, "%s cannot leave out its %s; use --mode bilinear or nearest, or " AS_NUMBERS, what,
        chain->description.hole.kind == HP_HOLE_HUGE ? "unknown vectors" : "nodata samples");
}

static bool check_holes(const hp_chain *chain, const float *ignored, hp_error *error)
{
    hp_hole hole = chain->description.hole;
    if (hole.kind == HP_HOLE_LOST && !ignored)
        return hp_fail(
            error,
            "after arithmetic, or as a palette's colours, its holes cannot be told from its data; "
            "resize and warp first, use --mode nearest, or " AS_NUMBERS);
    if (hole.kind == HP_HOLE_VALUE && ignored &&
        !are_same((float)hole.value, rounded(*ignored, chain->dtype)))
        return hp_fail(
            error,
            "--ignore %g is not its own nodata value, %g; leave that out, or add --keep-values",
            (double)*ignored, hole.value);
    return !chain->description.alpha || chain->straight_alpha ||
           hp_fail(error,
                   "%s does not weight colours by alpha; add --straight-alpha, or drop the alpha "
                   "with --channels rgb",
                   ignored ? "--ignore" : "a blend that leaves out its nodata samples");
}

bool hp_field_begin(hp_chain *chain, bool masks, const float *ignored, hp_field *field,
                    hp_error *error)
{
    hp_hole hole = chain->description.hole;
    hp_shape both = chain->tensor.shape;
    *field = (hp_field){masks && (ignored || hole.kind), 0, both.c, chain->dtype};
    if (!field->masked)
        return true;
    if (!check_holes(chain, ignored, error) || !hp_chain_make_readable(chain, error))
        return false;
    bool huge = hole.kind == HP_HOLE_HUGE;
    /* The number was rounded along with the samples, if they are halves. */
    float value = rounded(ignored ? *ignored : huge ? NAN : (float)hole.value, chain->dtype);
    field->hole = huge && !ignored ? rounded(UNKNOWN_FLOW, chain->dtype) : value;
    chain->dtype = HP_F32;

    both.c *= 2;
    hp_plan *plan = hp_chain_append(chain, HP_PLAN_POINT, both, HP_F32, error);
    float *is_weight = plan ? hp_arena_zeroed(chain->arena, both.c, sizeof(float), error) : NULL;
    if (!is_weight)
        return false;
    for (int64_t c = field->channels; c < both.c; c++)
        is_weight[c] = 1;
    plan->point = (hp_point_plan){.op = HP_POINT_MASK,
                                  .per_channel = is_weight,
                                  .low = value,
                                  .high = huge ? (float)hole.value : INFINITY};
    return true;
}

bool hp_field_end(hp_chain *chain, const hp_field *field, const double *scale, hp_error *error)
{
    chain->dtype = field->dtype;
    if (!field->masked && !scale)
        return true;
    hp_shape out = chain->tensor.shape;
    out.c = field->channels;
    hp_plan *plan = hp_chain_append(chain, HP_PLAN_POINT, out, chain->dtype, error);
    float *factor = plan ? hp_arena_alloc(chain->arena, out.c, sizeof *factor, error) : NULL;
    if (!factor)
        return false;
    for (int64_t c = 0; c < out.c; c++)
        factor[c] = scale && c < 2 ? (float)scale[c] : 1;
    if (scale)
        hp_chain_note_arithmetic(chain);
    if (field->masked)
        plan->point =
            (hp_point_plan){.op = HP_POINT_UNMASK, .per_channel = factor, .low = field->hole};
    else
        plan->point = (hp_point_plan){.op = HP_POINT_MULTIPLY,
                                      .operand = {factor, out.c, .stride[HP_AXIS_C] = 1}};
    return true;
}

float *hp_field_border(hp_chain *chain, const hp_field *field, float *values, hp_error *error)
{
    if (!field->masked)
        return values;
    hp_hole hole = chain->description.hole;
    float *both = hp_arena_zeroed(chain->arena, 2 * field->channels, sizeof *both, error);
    for (int64_t c = 0; both && c < field->channels; c++) {
        bool is_hole = hole.kind == HP_HOLE_HUGE
                           ? !(fabsf(values[c]) <= hole.value)
                           : are_same(rounded(values[c], field->dtype), field->hole);
        both[c] = is_hole ? 0 : values[c];
        both[field->channels + c] = !is_hole;
    }
    return both;
}

bool hp_field_turn(hp_chain *chain, const hp_matrix *matrix, hp_error *error)
{
    hp_shape shape = chain->tensor.shape;
    hp_plan *plan = hp_chain_make_readable(chain, error)
                        ? hp_chain_append(chain, HP_PLAN_MIX, shape, HP_F32, error)
                        : NULL;
    if (!plan || !hp_taps_alloc(&plan->mix.taps, shape.c, 2, false, chain->arena, error))
        return false;
    plan->mix.axis = HP_AXIS_C;
    hp_taps *taps = &plan->mix.taps;
    for (int64_t c = 0; c < shape.c; c++) {
        bool turns = c < 2;
        taps->first[c] = turns ? 0 : (int32_t)c;
        taps->count[c] = turns ? 2 : 1;
        taps->weight[2 * c] = turns ? (float)matrix->at[c][0] : 1;
        taps->weight[2 * c + 1] = turns ? (float)matrix->at[c][1] : 0;
    }
    hp_chain_note_arithmetic(chain);
    return true;
}

void hp_field_round_holes(hp_description *description, hp_type type)
{
    if (description->hole.kind == HP_HOLE_VALUE)
        description->hole.value = rounded((float)description->hole.value, type);
}

/* Sets `x`, a sample of channel `c`, to what the plan makes of it. Returns false if that is a
 * limit or a truth value, which other samples become too. */
static bool apply(const hp_point_plan *point, int64_t c, float *x)
{
    float y = point->operand.data[c * point->operand.stride[HP_AXIS_C]];
    switch (point->op) {
    case HP_POINT_ADD:
        *x += y;
        return true;
    case HP_POINT_SUBTRACT:
        *x -= y;
        return true;
    case HP_POINT_MULTIPLY:
        *x *= y;
        return y != 0;
    case HP_POINT_DIVIDE:
        *x /= y;
        return true;
    case HP_POINT_MINIMUM:
        return !(*x > y);
    case HP_POINT_MAXIMUM:
        return !(*x < y);
    case HP_POINT_NORMALIZE:
        *x = (*x - y) / point->per_channel[c];
        return !(*x < point->low || *x > point->high);
    default:
        return false;
    }
}

void hp_field_follow_holes(hp_chain *chain)
{
    hp_hole *hole = &chain->description.hole;
    const hp_plan *plan = &chain->plans[chain->count - 1];
    const hp_point_plan *point = &plan->point;
    bool is_point = plan->kind == HP_PLAN_POINT;
    if (is_point && point->op >= HP_POINT_LESS && point->op <= HP_POINT_EQUAL)
        *hole = (hp_hole){0};
    if (!hole->kind || hole->kind == HP_HOLE_LOST || isnan(hole->value))
        return;
    bool huge = hole->kind == HP_HOLE_HUGE;
    bool by_channel = is_point && point->operand.count ==
                                      (point->operand.stride[HP_AXIS_C] ? plan->out.shape.c : 1);
    int64_t alike = 0, clamped = 0;
    float first = 0;
    for (int64_t c = 0; by_channel && c < plan->out.shape.c; c++) {
        float x = huge ? UNKNOWN_FLOW : (float)hole->value;
        bool apart = apply(point, c, &x);
        first = c ? first : x;
        clamped += !apart;
        alike += apart && (huge ? fabsf(x) > hole->value : x == first);
    }
    if (clamped == plan->out.shape.c)
        *hole = (hp_hole){0};
    else if (alike < plan->out.shape.c)
        *hole = (hp_hole){HP_HOLE_LOST};
    else if (!huge)
        hole->value = rounded(first, plan->out.type);
}
