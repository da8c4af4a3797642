/* timm's create_transform() for evaluation, and open_clip's like transform, as chains of steps. */
#ifndef HP_MODELS_TIMM_H
#define HP_MODELS_TIMM_H

#include "models/chain_text.h"
#include "models/config.h"

/* Whether `root`, which may be NULL, is the config.json of a timm model. */
bool hp_timm_owns(const json_t *root);

/* Writes to `chain` the transform for such a config. What no chain reproduces is a mistake for the
 * config's parser. */
void hp_timm_write(hp_config *config, hp_chain_text *chain);

/* The same two for an open_clip_config.json. */
bool hp_open_clip_owns(const json_t *root);
void hp_open_clip_write(hp_config *config, hp_chain_text *chain);

#endif
