/* --device */
#ifndef HP_CMD_DEVICES_H
#define HP_CMD_DEVICES_H

#include "cmd/cli.h"

/* Gives the engine the GPU that the option asks for, if any; it stays open until the program ends.
 * Returns false, having said why, if that GPU is unusable. */
bool cli_open_device(const cli_arg *device, hp_engine *engine);

#endif
