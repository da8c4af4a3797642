/* EXIF data: what loading needs from it, and writing it anew without the pictures that it may hold.
 *
 * Most formats store it as a *block*. In a TIFF it is some of a page's own tags, and the
 * directories that those point at. */
#ifndef HP_CODECS_METADATA_EXIF_H
#define HP_CODECS_METADATA_EXIF_H

#include "codecs/metadata/directory.h"
#include "core/metadata.h"

/* What comes before the block in a JPEG, and in some PNGs. Its final zero counts. */
#define HP_EXIF_PREFIX "Exif\0"

hp_bytes hp_exif_without_prefix(hp_bytes data);

/* Reads a block, with or without its prefix. Sets `orientation`, to 1 if there is none, and sets
 * `resolution` unless it is in inches already. */
void hp_exif_read(const uint8_t *data, int64_t bytes, int *orientation, hp_resolution *resolution);

/* The same for a directory. */
void hp_exif_read_directory(hp_tiff_file *file, int64_t directory, int *orientation,
                            hp_resolution *resolution);

/* Replaces a block, which has no prefix, with one in the arena that describes `picture`. If it is
 * not EXIF data, there is none afterwards. */
bool hp_exif_update(hp_bytes *block, const hp_picture_facts *picture, hp_arena *arena,
                    hp_error *error);

/* The rest is for TIFF. */

/* A part is pointed at by an earlier one. */
enum { HP_EXIF_MAIN, HP_EXIF_PHOTO, HP_EXIF_GPS, HP_EXIF_INTEROPERABILITY, HP_EXIF_PARTS };

typedef struct {
    hp_tiff_tags parts[HP_EXIF_PARTS];
    bool damaged; /* some tags could not be loaded */
} hp_exif;

/* Sets `block` to the EXIF data of the page at `directory`, or to none. */
bool hp_exif_from_page(hp_tiff_file *file, int64_t directory, hp_bytes *block, bool *damaged,
                       hp_arena *arena, hp_error *error);

/* Loads what a page of a little-endian file can take from a block. */
bool hp_exif_for_page(hp_exif *exif, hp_bytes block, hp_arena *arena, hp_error *error);

/* Whether a page's tag is copied into EXIF data. */
bool hp_exif_takes_tag(const hp_tiff_entry *entry);

/* Whether an ImageDescription tells programs how to read the pages, and so is not copied. */
bool hp_exif_is_layout(const char *description);

/* The bytes of all parts but the main one. */
int64_t hp_exif_parts_bytes(const hp_exif *exif, hp_tiff_form form);

/* Writes those parts to `to`, which is at `offset` in its file. The main one then points at
 * them. */
void hp_exif_make_parts(uint8_t *to, hp_exif *exif, hp_tiff_form form, int64_t offset);

#endif
