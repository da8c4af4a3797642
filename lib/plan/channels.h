/* --channels: between gray, RGB, BGR and RGBA, as Pillow's convert() does it. */
#ifndef HP_PLAN_CHANNELS_H
#define HP_PLAN_CHANNELS_H

#include "plan/chain.h"

typedef enum {
    HP_CHANNELS_KEEP,
    HP_CHANNELS_GRAY,
    HP_CHANNELS_RGB,
    HP_CHANNELS_BGR,
    HP_CHANNELS_RGBA,
} hp_channels;

/* One to four channels are taken as gray, gray and alpha, RGB and RGBA. */
bool hp_channels_plan(hp_chain *chain, hp_channels channels, hp_error *error);

#endif
