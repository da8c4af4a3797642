/* A model's preprocessing, from the config that it was published with. */
#ifndef HP_MODELS_MODEL_H
#define HP_MODELS_MODEL_H

#include "models/processor.h"

/* Whose resize and arithmetic to follow. The usual is torchvision's for transformers, and Pillow's
 * for timm and open_clip, which have no other. */
typedef enum { HP_BACKEND_PILLOW, HP_BACKEND_TORCHVISION, HP_BACKEND_USUAL } hp_model_backend;

/* Reads the model at `path`, which is a folder or a config file, with the overrides of the option
 * `set`. Returns false if the parser has failed. Reads only files. */
bool hp_model_read(hp_model *model, const char *path, hp_model_backend backend, const hp_arg *set,
                   hp_parser *parser);

/* The pieces for a picture of `size`, in the parser's arena; none unless the model is `by_size`.
 * NULL if the parser has failed, as it does for a size that is not reproduced. Any thread may call
 * this. */
hp_pieces *hp_model_pieces(const hp_model *model, hp_sides size, hp_parser *parser);

#endif
