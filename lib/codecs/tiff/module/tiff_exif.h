/* EXIF in a TIFF. It is no block of its own there, but some of a page's tags and the directories
 * that two of them point at. This moves those between a TIFF and a block, in either direction. */
#ifndef HP_CODECS_TIFF_MODULE_TIFF_EXIF_H
#define HP_CODECS_TIFF_MODULE_TIFF_EXIF_H

#include "codecs/tiff/tiff_directory.h"
#include "core/arena.h"
#include "core/description.h"

typedef struct {
    hp_tiff_entry *entries;
    int count;
} hp_tiff_tags;

enum { HP_TIFF_EXIF_PARTS = 2, HP_TIFF_EXIF_MAIN_TAGS = 9 + HP_TIFF_EXIF_PARTS };

typedef struct {
    hp_tiff_tags main;                      /* the camera, the date, the author and the like */
    hp_tiff_tags parts[HP_TIFF_EXIF_PARTS]; /* the exposure, and the place */
    bool damaged;                           /* some tags could not be loaded */
} hp_tiff_exif;

/* Loads it from the directory at `offset`, into the arena. */
bool hp_tiff_exif_load(hp_tiff_exif *exif, const hp_tiff_file *file, int64_t offset,
                       hp_arena *arena, hp_error *error);

/* The bytes that its parts take, and writing them to `to`, which lies at `offset` of its file. That
 * adds the tags that point at them to `main`, so do it once. */
int64_t hp_tiff_exif_parts_bytes(const hp_tiff_exif *exif, bool big);
void hp_tiff_exif_make_parts(uint8_t *to, hp_tiff_exif *exif, bool big, int64_t offset);

/* Makes it the block in `metadata`, unless it is empty. */
bool hp_tiff_exif_to_block(hp_tiff_exif *exif, hp_metadata *metadata, hp_arena *arena,
                           hp_error *error);

#endif
