/* Names the kinds of file that are not read, so that their error can give advice. */
#ifndef HP_CODECS_FOREIGN_H
#define HP_CODECS_FOREIGN_H

#include "codecs/codec.h"

/* Whether the `bytes` of `head`, a file's start, have the signature. */
bool hp_signature_matches(const hp_signature *signature, const uint8_t *head, int64_t bytes);

/* Whether the signature is proof enough, whatever the file's extension. One of two bytes is not,
 * since some caption or label in a large data set starts with them. */
bool hp_signature_outweighs_name(const hp_signature *signature, const char *path);

enum { HP_FOREIGN_HEAD_BYTES = 348 }; /* which reach the last signature, NIfTI's */

/* If its name or its start shows the file at `path` to be a picture in a format that is not read:
 * what it is, and what to do about it. Otherwise NULL. */
const char *hp_foreign_picture(const char *path, const uint8_t *head, int64_t bytes);

/* What a file that no codec takes is, and what to do about it; NULL if that is not known. There is
 * at least one byte. */
const char *hp_foreign_advice(const uint8_t *head, int64_t bytes);

#endif
