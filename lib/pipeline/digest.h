/* The digest of an array: of its type, its shape and its samples in C order, with NaNs made equal.
 *
 * Manifests store it, so its definition, which is in halfpix-manifest(5), can never change. Blocks
 * of the array are hashed apart and the hashes are added. Rows may therefore come in any order,
 * and only the blocks that a band's edge cuts are held. */
#ifndef HP_PIPELINE_DIGEST_H
#define HP_PIPELINE_DIGEST_H

#include "core/tensor.h"

enum { HP_DIGEST_DIGITS = 32 };

typedef struct {
    char text[HP_DIGEST_DIGITS + 1]; /* in lower-case hexadecimal */
} hp_digest_string;

typedef struct hp_digest hp_digest;

/* For an array of `dims` whose samples come as rows of `tensor`. They lie in the array as a .npy
 * file would have them, or with `by_channel` in planes even if the rows are interleaved. NULL on
 * failure. */
hp_digest *hp_digest_start(const hp_tensor *tensor, const hp_dims *dims, bool by_channel,
                           hp_arena *arena, hp_error *error);

/* Takes each row once, from any thread. Rows that span items must cover them whole. */
bool hp_digest_add(hp_digest *digest, const hp_view *view, hp_range rows, hp_error *error);

/* Frees what is not in the arena. The result means something only if every row was added. */
hp_digest_string hp_digest_finish(hp_digest *digest);

/* The digest of several pages or frames, from that of all but the last and that of the last. */
hp_digest_string hp_digest_join(hp_digest_string earlier, hp_digest_string last);

#endif
