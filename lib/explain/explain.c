#include "explain/explain.h"

#include <math.h>

#define MOST_UNEXPLAINED 0.5 /* of the variance, for a tensor that shows the same picture */

static bool blame(hp_error *error, const char *file)
{
    if (!error->file)
        error->file = file;
    return false;
}

static bool measure(hp_explanation *explanation, const hp_trial_context *context, hp_source image,
                    const hp_target *target)
{
    hp_strided made = {0}, widened = {0};
    if (!hp_trial_run(context, explanation->account.command.text, image, &made) ||
        !hp_trial_run(context, "convert-fp32 --unscaled", (hp_source){.array = &made}, &widened))
        return false;
    const float *samples = (const float *)(const void *)widened.data;
    explanation->max_difference = 0;
    for (int64_t i = hp_dims_count(&target->dims); i-- > 0;) {
        double difference = fabs((double)samples[i] - target->samples[i]);
        if (!(difference <= explanation->max_difference))
            explanation->max_difference = isnan(difference) ? INFINITY : difference;
    }
    return true;
}

/* Whether the difference is what a rounding to 16 bits leaves, in floats that were then widened. */
static bool was_narrowed(const hp_explanation *explanation, const hp_target *target)
{
    if (target->narrow == HP_F32 || target->type == HP_F16 || hp_type_is_levels(target->type) ||
        target->largest == 0)
        return false;
    double last_place = ldexp(1, ilogb(target->largest) - (target->narrow == HP_F16 ? 10 : 7));
    /* Rounding takes half of that, and a fitted mean and deviation a little more. */
    return explanation->max_difference <= explanation->account.tolerance + 0.75 * last_place;
}

/* For one reading of the tensor's axes. */
static bool explain_target(hp_explanation *explanation, const hp_trial_context *context,
                           hp_source image, const hp_target *target)
{
    hp_picture pictures[2];
    hp_finding finding;
    int count = hp_pictures_load(pictures, context, image, target, &explanation->warnings);
    if (count == 0 || !hp_search(&finding, context, pictures, count, target))
        return false;
    hp_account_of(&explanation->account, &finding, target, false);
    if (!measure(explanation, context, image, target))
        return false;
    explanation->verdict = explanation->max_difference <= explanation->account.tolerance
                               ? HP_EXPLAINED
                           : finding.fit.unexplained <= MOST_UNEXPLAINED ? HP_NEAREST
                                                                         : HP_UNRELATED;
    if (explanation->verdict == HP_NEAREST && was_narrowed(explanation, target)) {
        explanation->verdict = HP_EXPLAINED;
        hp_account_of(&explanation->account, &finding, target, true);
        return measure(explanation, context, image, target);
    }
    return true;
}

static bool explain(hp_explanation *explanation, const hp_trial_context *context, const char *image,
                    const char *tensor)
{
    hp_target targets[2];
    int count = hp_targets_load(targets, context, hp_source_named(tensor));
    if (count == 0)
        return blame(context->error, tensor);
    for (int i = 0; i < count && (i == 0 || explanation->verdict != HP_EXPLAINED); i++) {
        hp_explanation one;
        if (!explain_target(&one, context, (hp_source){.path = image}, &targets[i]))
            return blame(context->error, image);
        if (i == 0 || one.max_difference < explanation->max_difference)
            *explanation = one;
    }
    return true;
}

bool hp_explain(hp_explanation *explanation, const hp_engine *engine, const char *image,
                const char *tensor, hp_error *error)
{
    hp_arena arena = {0};
    bool ok = explain(explanation, &(hp_trial_context){engine, &arena, error}, image, tensor);
    hp_arena_free(&arena);
    return ok;
}
