/* The processors whose steps depend on a picture's size in a way that no option of a step says.
 *
 * Each is an hp_family, and is named after the best known class with it. It reads all its keys
 * whatever the size, so that one call on any size finds every mistake in a config. */
#ifndef HP_MODELS_FAMILIES_H
#define HP_MODELS_FAMILIES_H

#include "models/canvas.h"
#include "models/processor_parts.h"

/* Tiles and a thumbnail, in family_tiles.c. */
hp_family hp_like_internvl, hp_like_cohere2, hp_like_docling, hp_like_idefics3, hp_like_llava_next,
    hp_like_mllama, hp_like_llama4, hp_like_phi4;

/* A budget of patches, in family_patches.c. */
hp_family hp_like_qwen, hp_like_glm, hp_like_glm_image, hp_like_paddle, hp_like_ovis, hp_like_kimi,
    hp_like_siglip2, hp_like_gemma4, hp_like_gemma4_unified, hp_like_lfm2;

/* Crops and borders, in family_frames.c. */
hp_family hp_like_gemma3, hp_like_idefics2, hp_like_donut, hp_like_janus, hp_like_aria,
    hp_like_perceiver, hp_like_swin2sr;

/* The rest is what they share. Steps go to the chain of the processor that is given. */

/* Adds a piece of `grid` items that are all used, and returns a processor that writes its steps. */
hp_processor hp_add_piece(const hp_processor *processor, hp_sides grid, hp_sides cell);

/* The piece that was added last. */
hp_piece *hp_last_piece(const hp_processor *processor);

/* Adds a piece of one item, which is the picture resized to `size`. */
hp_processor hp_add_thumbnail(const hp_processor *processor, hp_sides size);

/* Adds a piece that is the picture resized to `content`, padded at the right and the bottom to fill
 * `grid`, and cut into tiles. */
hp_processor hp_add_tiles(const hp_processor *processor, hp_sides content, hp_sides grid,
                          hp_sides tile);

/* A resize with the config's filter. No side is under 1. */
void hp_resize_to(const hp_processor *processor, hp_sides size);

/* Pads a picture of `size` to `canvas`, around it or else at its right and bottom. `options` is
 * empty, or starts with a blank. */
void hp_pad_to(const hp_processor *processor, hp_sides size, hp_sides canvas, bool centred,
               const char *options);

/* The rescaling and the normalizing, for a family that pads or cuts after them. */
void hp_add_scaling(const hp_processor *processor);

/* The size that a grid of such tiles covers. */
hp_sides hp_grid_size(hp_sides grid, hp_sides tile);

/* The config's "size", which must be a width and a height, and with `square` equal ones. */
hp_sides hp_fixed_size(const hp_processor *processor, bool square);

/* A number of tiles, up to HP_MAX_TILES. */
int hp_tile_count(const hp_processor *processor, const char *key, double absent);

/* Refuses a config that switches the resize off. */
void hp_needs_resize(const hp_processor *processor);

/* Refuses the picture if two grids are `tied`, since transformers then picks by the order of a
 * Python set. */
void hp_fail_if_tied(const hp_processor *processor, bool tied);

#endif
