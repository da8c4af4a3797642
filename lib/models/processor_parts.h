/* The parts of hp_processor_write. Each reads its own keys, and adds its steps to the chain. */
#ifndef HP_MODELS_PROCESSOR_PARTS_H
#define HP_MODELS_PROCESSOR_PARTS_H

#include "models/class.h"
#include "models/pieces.h"

struct hp_processor {
    const hp_processor_class *class;
    hp_config *config;
    bool pillow;
    hp_chain_text *chain;
    hp_pieces *pieces; /* for a family */
};

static inline bool hp_processor_has(const hp_processor *processor, unsigned traits)
{
    return processor->class->traits & traits;
}

/* The config's "size", or the class's. */
hp_model_size hp_processor_size(const hp_processor *processor);

/* Makes that size the least and the most pixels. Returns false if it is not in a form for that. */
bool hp_processor_read_area(const hp_processor *processor, hp_model_size *size);

/* The config's "resample", which may be no hp_pil_filter. */
double hp_processor_filter(const hp_processor *processor);

/* Ends a resize with that filter and the back end's arithmetic. */
void hp_processor_add_filter(const hp_processor *processor);

/* A crop of the centre, rounded as the back end does. */
void hp_processor_crop(const hp_processor *processor, double width, double height);

/* The resize and the crop. */
void hp_processor_write_sizing(const hp_processor *processor);

/* The rescaling and the normalizing, of channels that are in reverse with `bgr`. Returns false if
 * there is neither, so that the result stays in bytes. */
bool hp_processor_write_scaling(const hp_processor *processor, bool bgr);

#endif
