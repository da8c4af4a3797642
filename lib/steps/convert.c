#include "steps/convert.h"

#include <math.h>

#include "core/fp16.h"
#include "plan/fields.h"

bool hp_convert_plan_step(hp_chain *chain, const void *options, hp_error *error)
{
    const hp_convert_options *convert = options;
    hp_type stored = chain->tensor.type;
    bool ok = true;
    if (convert->clip && stored != HP_U8) {
        /* If the chain is fp16 already, its levels are rounded to that first, and may overflow. */
        if (chain->dtype == HP_F16 && !hp_chain_store(chain, HP_F16, false, error))
            return false;
        hp_plan *plan = hp_chain_append(chain, HP_PLAN_CONVERT, chain->tensor.shape, HP_F16, error);
        if (!plan)
            return false;
        plan->convert = (hp_convert_plan){
            .in_range = hp_chain_range(chain, plan->in.type), .out_range = 1, .clip = true};
    } else if (convert->dtype != chain->dtype && (stored != HP_U8 || chain->dtype == HP_F16)) {
        /* Bytes can stay bytes: the chain only notes that their values are rounded to fp16. */
        ok = hp_chain_store(chain, convert->dtype, false, error);
    }
    chain->dtype = convert->dtype;
    hp_hole *hole = &chain->description.hole;
    if (convert->clip && hole->kind && fabs(hole->value) > HP_HALF_MAX)
        *hole = hole->kind == HP_HOLE_VALUE
                    ? (hp_hole){HP_HOLE_VALUE, copysign(HP_HALF_MAX, hole->value)}
                    : (hp_hole){HP_HOLE_LOST};
    hp_field_round_holes(&chain->description, chain->dtype);
    return ok;
}

/* The chain stays in bf16 only if it ends here: see hp_job_plan_steps. */
static bool plan_bf16(hp_chain *chain, const void *options, hp_error *error)
{
    (void)options;
    bool ok = hp_chain_store(chain, HP_BF16, false, error);
    chain->dtype = HP_F32;
    hp_field_round_holes(&chain->description, HP_BF16);
    return ok;
}

enum { CLIP };
static const hp_option option_table[] = {
    [CLIP] = {"clip", NULL, "clamp to +-65504 first, infinities too"},
    {0},
};

static hp_step step_for(const hp_convert_options *convert)
{
    return (hp_step){hp_convert_plan_step, convert, .any_shape = true,
                     .narrows = convert->dtype == HP_F16};
}

static hp_step build_fp16(const hp_step_request *request)
{
    const hp_arg *args = request->args;
    static const hp_convert_options plain = {HP_F16, false}, clipped = {HP_F16, true};
    return step_for(args[CLIP].text ? &clipped : &plain);
}

static hp_step build_fp32(const hp_step_request *request)
{
    (void)request;
    static const hp_convert_options widened = {HP_F32, false};
    return step_for(&widened);
}

static hp_step build_bf16(const hp_step_request *request)
{
    (void)request;
    return (hp_step){plan_bf16, .any_shape = true, .narrows = true};
}

const hp_verb hp_convert_fp16_step = {
    .name = "convert-fp16",
    .summary = "round to half precision",
    .usage = "[--clip] INPUT... -o OUTPUT",
    .example = "halfpix convert-fp16 --clip features.npy -o half.npy",
    .options = option_table,
    .makes_tensor = true,
    .build = build_fp16,
};

const hp_verb hp_convert_fp32_step = {
    .name = "convert-fp32",
    .summary = "widen to single precision",
    .usage = "INPUT... -o OUTPUT",
    .example = "halfpix convert-fp32 photo.jpg -o photo.npy",
    .makes_tensor = true,
    .build = build_fp32,
};

const hp_verb hp_convert_bf16_step = {
    .name = "convert-bf16",
    .summary = "round to bfloat16",
    .usage = "INPUT... -o OUTPUT",
    .example = "halfpix convert-bf16 photo.jpg -o photo.safetensors",
    .makes_tensor = true,
    .makes_bf16 = true,
    .build = build_bf16,
};
