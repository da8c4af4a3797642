/* What runs the steps: the kernels of HALFPIX_ISA, and the GPU of --device. */
#ifndef HP_CMD_ARGS_DEVICE_H
#define HP_CMD_ARGS_DEVICE_H

#include "options/option.h"
#include "pipeline/engine.h"

/* The kernels that HALFPIX_ISA names, or else the fastest. */
const hp_kernels *cli_kernels(void);

/* Refuses a value that names no device, and opens nothing. */
void cli_check_device(const hp_arg *device);

/* Gives the engine the GPU that the option asks for, if any; it stays open until the program ends.
 * Returns false, having said why, if that GPU is unusable. */
bool cli_open_device(const hp_arg *device, hp_engine *engine);

#endif
