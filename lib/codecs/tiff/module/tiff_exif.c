#include "codecs/tiff/module/tiff_exif.h"

#include <tiff.h>

enum { MOST_TAGS = 512 }; /* of one part; the standard has about a hundred */

static const int part_tags[HP_TIFF_EXIF_PARTS] = {TIFFTAG_EXIFIFD, TIFFTAG_GPSIFD};

/* The rest of a page's tags tell how its pixels are stored. So, in many TIFFs, does the
 * description, which is therefore left behind. */
static const int main_tags[HP_TIFF_EXIF_MAIN_TAGS - HP_TIFF_EXIF_PARTS] = {
    TIFFTAG_DOCUMENTNAME, TIFFTAG_MAKE,      TIFFTAG_MODEL,
    TIFFTAG_SOFTWARE,     TIFFTAG_DATETIME,  TIFFTAG_ARTIST,
    TIFFTAG_HOSTCOMPUTER, TIFFTAG_COPYRIGHT, TIFFTAG_ORIENTATION,
};

typedef struct {
    const hp_tiff_file *file;
    hp_tiff_exif *exif;
    int64_t room; /* for more values */
    hp_arena *arena;
} loading;

static bool add(loading *load, hp_tiff_tags *tags, hp_tiff_entry entry, hp_error *error)
{
    for (int i = 0; i < tags->count; i++)
        if (tags->entries[i].tag == entry.tag)
            return true;
    int64_t bytes = entry.count * hp_tiff_type_bytes(entry.type);
    load->room -= bytes;
    if (load->room < 0)
        return hp_fail(error, "its EXIF is over the limit of %d MiB; leave out --keep-metadata",
                       HP_MAX_METADATA_BYTES >> 20);
    void *values = hp_arena_alloc(load->arena, bytes + 1, 1, error);
    if (!values)
        return false;
    entry.values = values;
    if (hp_tiff_load_values(load->file, &entry, values))
        tags->entries[tags->count++] = entry;
    else
        load->exif->damaged = true;
    return true;
}

static bool load_part(loading *load, hp_tiff_tags *tags, int64_t directory, hp_error *error)
{
    int64_t count = hp_tiff_count_entries(load->file, directory);
    if (count < 0 || count > MOST_TAGS) {
        load->exif->damaged = true;
        return true;
    }
    tags->entries = hp_arena_alloc(load->arena, count + 1, sizeof *tags->entries, error);
    for (int64_t i = 0; tags->entries && i < count; i++) {
        hp_tiff_entry entry;
        if (!hp_tiff_find_entry(load->file, directory, i, &entry))
            load->exif->damaged = true;
        /* An offset would be wrong in the new place, and a block has no 64-bit integers. */
        else if (entry.tag != TIFFTAG_INTEROPERABILITYIFD && entry.type < TIFF_IFD &&
                 !add(load, tags, entry, error))
            return false;
    }
    return tags->entries != NULL;
}

static bool load_entry(loading *load, hp_tiff_entry entry, hp_error *error)
{
    hp_tiff_exif *exif = load->exif;
    for (int i = 0; i < HP_COUNT(main_tags); i++)
        if (entry.tag == main_tags[i] && entry.type < TIFF_IFD)
            return add(load, &exif->main, entry, error);
    for (int i = 0; i < HP_TIFF_EXIF_PARTS; i++)
        if (entry.tag == part_tags[i] && !exif->parts[i].entries)
            return load_part(load, &exif->parts[i], hp_tiff_number(load->file, &entry, 0), error);
    return true;
}

bool hp_tiff_exif_load(hp_tiff_exif *exif, const hp_tiff_file *file, int64_t offset,
                       hp_arena *arena, hp_error *error)
{
    int64_t count = hp_tiff_count_entries(file, offset);
    *exif = (hp_tiff_exif){.damaged = count < 0};
    exif->main.entries =
        hp_arena_alloc(arena, HP_TIFF_EXIF_MAIN_TAGS, sizeof(hp_tiff_entry), error);
    loading load = {file, exif, HP_MAX_METADATA_BYTES, arena};
    for (int64_t i = 0; exif->main.entries && i < count; i++) {
        hp_tiff_entry entry;
        if (!hp_tiff_find_entry(file, offset, i, &entry))
            exif->damaged = true;
        else if (!load_entry(&load, entry, error))
            return false;
    }
    return exif->main.entries != NULL;
}

static int64_t part_bytes(const hp_tiff_tags *part, bool big)
{
    return part->count ? hp_tiff_directory_bytes(part->entries, part->count, big) : 0;
}

int64_t hp_tiff_exif_parts_bytes(const hp_tiff_exif *exif, bool big)
{
    int64_t bytes = 0;
    for (int i = 0; i < HP_TIFF_EXIF_PARTS; i++)
        bytes += part_bytes(&exif->parts[i], big);
    return bytes;
}

void hp_tiff_exif_make_parts(uint8_t *to, hp_tiff_exif *exif, bool big, int64_t offset)
{
    for (int i = 0; i < HP_TIFF_EXIF_PARTS; i++) {
        hp_tiff_tags *part = &exif->parts[i];
        if (!part->count)
            continue;
        hp_tiff_make_directory(to, part->entries, part->count, big, offset, 0);
        exif->main.entries[exif->main.count++] =
            (hp_tiff_entry){part_tags[i], big ? TIFF_IFD8 : TIFF_LONG, 1, .offset = offset};
        to += part_bytes(part, big);
        offset += part_bytes(part, big);
    }
}

bool hp_tiff_exif_to_block(hp_tiff_exif *exif, hp_metadata *metadata, hp_arena *arena,
                           hp_error *error)
{
    enum { POINTER_BYTES = 12 };
    hp_tiff_tags *tags = &exif->main;
    int64_t parts = hp_tiff_exif_parts_bytes(exif, false);
    if (!parts && !tags->count)
        return true;
    /* Some readers expect the main directory straight after the header. */
    int64_t parts_at = HP_TIFF_HEADER_BYTES + (int64_t)HP_TIFF_EXIF_PARTS * POINTER_BYTES +
                       hp_tiff_directory_bytes(tags->entries, tags->count, false);
    uint8_t *block = hp_arena_zeroed(arena, parts_at + parts, 1, error);
    if (!block)
        return false;
    hp_tiff_make_header(block, false, HP_TIFF_HEADER_BYTES);
    hp_tiff_exif_make_parts(block + parts_at, exif, false, parts_at);
    hp_tiff_make_directory(block + HP_TIFF_HEADER_BYTES, tags->entries, tags->count, false,
                           HP_TIFF_HEADER_BYTES, 0);
    metadata->exif.data = block;
    metadata->exif.size = parts_at + parts;
    return true;
}
