/* The table of the image processor classes of transformers that halfpix reproduces. */
#ifndef HP_MODELS_CLASSES_H
#define HP_MODELS_CLASSES_H

#include "models/class.h"

extern const hp_normalization hp_imagenet_normalization, hp_clip_normalization;

/* The class that a config calls `name`, which may end in FeatureExtractor, Fast or Pil; or NULL. */
const hp_processor_class *hp_class_named(const char *name);

/* The class for a model's "model_type", or NULL. */
const hp_processor_class *hp_class_of_model(const char *model_type);

#endif
