/* Settings that overrule those of a config. Mistakes go to its parser. */
#ifndef HP_MODELS_OVERRIDES_H
#define HP_MODELS_OVERRIDES_H

#include "models/config.h"

/* A model for images and text has a second processor around the image processor, which may pass
 * settings of its own on every call. Whether any does so around the class of that name. */
bool hp_wrapper_may_override(const char *class_name);

/* Applies those of the one that is called `processor_class`, or with NULL of the one that
 * `model_type` has. Either may be NULL. */
void hp_override_as_wrapper(hp_config *config, const char *processor_class, const char *model_type);

/* Applies the config's `set`: KEY=VALUE, in JSON or as Python writes it, or else as bare text. */
void hp_override_as_set(hp_config *config);

#endif
