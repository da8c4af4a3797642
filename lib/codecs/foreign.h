/* Names the kinds of file that are not read, so that their error can give advice. */
#ifndef HP_CODECS_FOREIGN_H
#define HP_CODECS_FOREIGN_H

#include "codecs/codec.h"

/* Whether the `bytes` of `head`, a file's start, have the signature. */
bool hp_signature_matches(const hp_signature *signature, const uint8_t *head, int64_t bytes);

/* What a file that no codec takes is, and what to do about it; NULL if that is not known. There is
 * at least one byte. */
const char *hp_foreign_advice(const uint8_t *head, int64_t bytes);

#endif
