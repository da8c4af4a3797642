/* A model's preprocessing, from the config that it was published with. */
#ifndef HP_MODELS_MODEL_H
#define HP_MODELS_MODEL_H

#include "options/option.h"

/* Whose resize and arithmetic to follow. The usual is torchvision's for transformers, and Pillow's
 * for timm, which has no other. */
typedef enum { HP_BACKEND_PILLOW, HP_BACKEND_TORCHVISION, HP_BACKEND_USUAL } hp_model_backend;

/* Returns the chain of steps for the model at `path`, which is a folder or a config file, as text
 * in the parser's arena. Returns NULL if the parser has failed. Reads only files. */
const char *hp_model_chain(const char *path, hp_model_backend backend, hp_parser *parser);

#endif
