#include "steps/combine.h"

#include <ctype.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

#include "options/values.h"
#include "plan/fields.h"

/* NumPy's rules, lining dimensions up from the last. An image is C, H, W in any layout. */
static bool broadcast(const hp_chain *chain, const hp_array *with, hp_operand *operand)
{
    static const hp_axis image_axes[HP_AXES] = {HP_AXIS_C, HP_AXIS_H, HP_AXIS_W};
    hp_axis input_axes[HP_AXES];
    hp_dims_axes(chain->rank, chain->channels_last, input_axes);
    const hp_axis *axes = with->is_image ? image_axes : input_axes;
    int at = with->is_image ? 3 : chain->rank;

    hp_shape shape = chain->tensor.shape;
    *operand = (hp_operand){.data = with->data, .count = 1, .serial = with->serial};
    for (int i = with->dims.rank - 1; i >= 0; i--) {
        int64_t size = with->dims.size[i];
        at--;
        if (size == 1)
            continue;
        if (at < 0 || size != *hp_shape_axis(&shape, axes[at]))
            return false;
        operand->stride[axes[at]] = operand->count;
        operand->count *= size;
    }
    return true;
}

bool hp_combine_plan_step(hp_chain *chain, const void *options, hp_error *error)
{
    const hp_combine_options *combine = options;
    hp_operand operand;
    if (!broadcast(chain, &combine->with, &operand))
        return hp_fail(error,
                       "the operand %s of shape %s does not broadcast to the input's shape %s; "
                       "counted from the last, each axis must match or be 1",
                       combine->with.file, hp_dims_text(&combine->with.dims).text,
                       hp_chain_shape_text(chain).text);
    if (!hp_chain_make_readable(chain, error))
        return false;
    hp_plan *plan = hp_chain_append(chain, HP_PLAN_POINT, chain->tensor.shape, chain->dtype, error);
    if (!plan)
        return false;
    plan->point = (hp_point_plan){.op = combine->op, .operand = operand};
    /* Arithmetic, such as masking or averaging, keeps the colour space. Comparing does not. */
    if (combine->op >= HP_POINT_LESS) {
        chain->description.colour = (hp_colour){0};
        chain->description.vectors = chain->shows_colours = false;
    }
    hp_field_follow_holes(chain);
    hp_chain_note_arithmetic(chain);
    return true;
}

enum { OP, WITH };
/* In the order of hp_point_op. */
static const char *const operations[] = {"add",     "subtract", "multiply", "divide", "minimum",
                                         "maximum", "less",     "greater",  "equal",  NULL};
static const hp_option option_table[] = {
    [OP] = {"op", "OPERATION", "input on the left", operations},
    [WITH] = {"with", "FILE|NUMBER", "the operand, broadcast as in NumPy"},
    {0},
};

/* Such as 12abc or 1,2,3, but not 0001.png. */
static bool is_mistyped_number(const hp_step_request *request, const char *text)
{
    return isdigit((unsigned char)text[strspn(text, "+-.")]) &&
           !request->has_known_extension(text) && access(text, F_OK) != 0;
}

static hp_step build(const hp_step_request *request)
{
    const hp_arg *args = request->args;
    hp_combine_options *combine = request->settings;
    hp_step step = {hp_combine_plan_step, combine};
    hp_arg_one_of(&args[OP], 1, "combine");
    hp_arg_one_of(&args[WITH], 1, "combine");
    combine->op = hp_arg_choice(&args[OP], 0);
    combine->with.file = hp_arg_file(&args[WITH]);
    if (!combine->with.file)
        return step;
    if (hp_looks_real(args[WITH].text)) {
        double number;
        hp_arg_exact_reals(&args[WITH], HP_ANY_REAL, &number, 1);
        combine->number = (float)number;
        combine->with.data = &combine->number;
    } else if (is_mistyped_number(request, args[WITH].text)) {
        hp_arg_refuse(&args[WITH], "neither a file nor one number such as 0.5 or 114/255");
    } else {
        step.side_input = &combine->with;
    }
    return step;
}

const hp_verb hp_combine_step = {
    .name = "combine",
    .summary = "add, multiply or compare with a number or another file",
    .usage = "--op OPERATION --with FILE|NUMBER INPUT... -o OUTPUT",
    .example = "halfpix combine --op greater --with 0.5 scan.png -o mask.png",
    .options = option_table,
    .makes_tensor = true,
    .build = build,
    .settings_bytes = sizeof(hp_combine_options),
};
