/* An image processor of transformers as a chain of steps. */
#ifndef HP_MODELS_PROCESSOR_H
#define HP_MODELS_PROCESSOR_H

#include "models/chain_text.h"
#include "models/classes.h"

/* Writes to `chain` what the class does with the settings in `config`, in its PIL back end with
 * `pillow` and otherwise in its torchvision one. What no chain reproduces is a mistake for the
 * config's parser. */
void hp_processor_write(const hp_processor_class *class, hp_config *config, bool pillow,
                        hp_chain_text *chain);

#endif
