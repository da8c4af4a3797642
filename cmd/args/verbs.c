/* The table of verbs, in the order of the help. */
#include "cmd/args/cli.h"

const cli_verb *const cli_verbs[] = {
    &cli_pad,  &cli_resize,    &cli_warp_grid, &cli_convert_fp16, &cli_convert_fp32,
    &cli_crop, &cli_normalize, &cli_combine,   &cli_preset,       &cli_fill,
    &cli_info, &cli_compare,   &cli_devices,   &cli_help,         NULL,
};
