/* The parts of hp_processor_write. Each reads its own keys, and adds its steps to the chain. */
#ifndef HP_MODELS_PROCESSOR_PARTS_H
#define HP_MODELS_PROCESSOR_PARTS_H

#include "models/chain_text.h"
#include "models/classes.h"

typedef struct {
    const hp_processor_class *class;
    hp_config *config;
    bool pillow;
    hp_chain_text *chain;
} hp_processor;

static inline bool hp_processor_has(const hp_processor *processor, unsigned trait)
{
    return processor->class->traits & trait;
}

/* The resize and the crop. */
void hp_processor_write_sizing(const hp_processor *processor);

/* The rescaling and the normalizing, of channels that are in reverse with `bgr`. Returns false if
 * there is neither, so that the result stays in bytes. */
bool hp_processor_write_scaling(const hp_processor *processor, bool bgr);

#endif
