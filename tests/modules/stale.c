/* A module of another release. */
#include "codecs/module.h"

__attribute__((visibility("default")))
const hp_module halfpix_module = {"0.9.0", HP_MODULE_LAYOUT, ""};
