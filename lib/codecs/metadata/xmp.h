/* XMP packets: what they say of other pictures, and updating one for an output. */
#ifndef HP_CODECS_METADATA_XMP_H
#define HP_CODECS_METADATA_XMP_H

#include "core/arena.h"
#include "core/metadata.h"

/* What comes before the packet in a JPEG. Its final zero counts. */
#define HP_XMP_PREFIX "http://ns.adobe.com/xap/1.0/"

/* Whether the packet says that other pictures of the same photo follow in the file, such as a gain
 * map or a depth map. */
bool hp_xmp_declares_more(const uint8_t *xmp, int64_t bytes);

/* Whether it holds a depth map, a second picture or a sound itself. A thumbnail does not count. */
bool hp_xmp_embeds_more(const uint8_t *xmp, int64_t bytes);

/* Replaces `xmp` with a copy in the arena that describes `picture`, and neither holds nor mentions
 * another picture. All else stays, byte for byte. A packet that is not in UTF-8 becomes none. */
bool hp_xmp_update(hp_bytes *xmp, const hp_picture_facts *picture, hp_arena *arena,
                   hp_error *error);

#endif
