/* XMP packets: making one true of an output. All else in it stays, byte for byte. */
#ifndef HP_CODECS_METADATA_XMP_H
#define HP_CODECS_METADATA_XMP_H

#include "core/arena.h"
#include "core/description.h"

/* What comes before the packet in a JPEG. Its final zero counts. */
#define HP_XMP_PREFIX "http://ns.adobe.com/xap/1.0/"

/* Whether the packet says that other pictures of the same photo follow in the file, such as a gain
 * map or a depth map. */
bool hp_xmp_declares_more(const uint8_t *xmp, int64_t bytes);

/* Replaces the XMP in `metadata` with a copy in the arena that describes `picture`, and that has no
 * thumbnail and no word of data appended to the input. */
bool hp_xmp_update(hp_metadata *metadata, const hp_picture_facts *picture, hp_arena *arena,
                   hp_error *error);

#endif
