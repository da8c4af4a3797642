#include "steps/steps.h"

#include "steps/combine.h"
#include "steps/convert.h"
#include "steps/crop.h"
#include "steps/flip.h"
#include "steps/normalize.h"
#include "steps/pad.h"
#include "steps/patchify.h"
#include "steps/preset.h"
#include "steps/resize.h"
#include "steps/stitch.h"
#include "steps/tile.h"
#include "steps/warp_grid.h"

/* clang-format off */
const hp_verb *const hp_steps[] = {
    &hp_pad_step,
    &hp_resize_step,
    &hp_warp_grid_step,
    &hp_convert_fp16_step,
    &hp_convert_fp32_step,
    &hp_convert_bf16_step,
    &hp_crop_step,
    &hp_flip_step,
    &hp_normalize_step,
    &hp_combine_step,
    &hp_tile_step,
    &hp_stitch_step,
    &hp_patchify_step,
    &hp_preset_step,
    NULL,
};
/* clang-format on */
