#include "steps/convert.h"

bool hp_convert_plan_step(hp_chain *chain, const void *options, hp_error *error)
{
    const hp_convert_options *convert = options;
    hp_type stored = chain->tensor.type;
    bool ok = true;
    if (convert->clip && stored != HP_U8) {
        /* Integers that already stand for halves are rounded, and may overflow, before the clip. */
        if (chain->dtype == HP_F16 && !hp_chain_store(chain, HP_F16, false, error))
            return false;
        hp_plan *plan = hp_chain_append(chain, HP_PLAN_CONVERT, chain->tensor.shape, HP_F16, error);
        if (!plan)
            return false;
        plan->convert = (hp_convert_plan){
            .in_range = hp_chain_range(chain, plan->in.type), .out_range = 1, .clip = true};
    } else if (convert->dtype != chain->dtype && (stored != HP_U8 || chain->dtype == HP_F16)) {
        /* Bytes on their way to fp16 can wait: they only come to stand for halves. */
        ok = hp_chain_store(chain, convert->dtype, false, error);
    }
    chain->dtype = convert->dtype;
    return ok;
}
