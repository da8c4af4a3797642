#include "steps/flip.h"

#include "plan/fields.h"
#include "plan/orient.h"

bool hp_flip_plan_step(hp_chain *chain, const void *options, hp_error *error)
{
    enum { MIRRORED = 2, UPSIDE_DOWN = 4 }; /* EXIF's numbers for the two flips */
    const hp_flip_options *flip = options;
    hp_axis axis = flip->vertical ? HP_AXIS_H : HP_AXIS_W;
    hp_chain_move(chain, axis, -1, (double)*hp_shape_axis(&chain->tensor.shape, axis));
    double signs[2] = {1, 1};
    signs[axis] = -1;
    hp_field field;
    bool touched = chain->touched;
    bool ok = hp_field_begin(chain, false, NULL, &field, error) &&
              hp_orient_plan(chain, flip->vertical ? UPSIDE_DOWN : MIRRORED, error) &&
              hp_field_end(chain, &field, chain->description.vectors ? signs : NULL, error);
    chain->touched = touched; /* the matrix tells whether another flip has undone it */
    return ok;
}

enum { VERTICAL };
static const hp_option option_table[] = {
    [VERTICAL] = {"vertical", NULL, "swap top and bottom, not left and right"},
    {0},
};

static hp_step build(const hp_step_request *request)
{
    hp_flip_options *flip = request->settings;
    flip->vertical = request->args[VERTICAL].text;
    return (hp_step){hp_flip_plan_step, flip, .only_moves = true};
}

const hp_verb hp_flip_step = {
    .name = "flip",
    .summary = "mirror the picture",
    .usage = "[--vertical] INPUT... -o OUTPUT",
    .example = "halfpix flip photo.jpg -o mirrored.jpg",
    .options = option_table,
    .build = build,
    .settings_bytes = sizeof(hp_flip_options),
};
