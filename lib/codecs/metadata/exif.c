#include "codecs/metadata/exif.h"

#include <string.h>

#include "codecs/metadata/embedded.h"
#include "codecs/samples.h"

enum {
    MOST_TAGS = 512,      /* of one part; the standard has about a hundred */
    ADDED_TAGS = 5,       /* two pointers to other parts, and a resolution */
    MOST_DATA_BYTES = 64, /* a longer value that is not text might be a picture */
    FIRST_PRIVATE_TAG = 32768,
    TAG_RATING = 18246,
    TAG_RATING_PERCENT = 18249,
    TAG_FIRST_WINDOWS_TEXT = 40091,
    TAG_LAST_WINDOWS_TEXT = 40095,
    CHARSET_BYTES = 8, /* which start a comment */
};

static const struct {
    int parent, tag;
} pointers[HP_EXIF_PARTS] = {
    [HP_EXIF_PHOTO] = {HP_EXIF_MAIN, HP_TAG_PHOTO},
    [HP_EXIF_GPS] = {HP_EXIF_MAIN, HP_TAG_GPS},
    [HP_EXIF_INTEROPERABILITY] = {HP_EXIF_PHOTO, HP_TAG_INTEROPERABILITY},
};

hp_bytes hp_exif_without_prefix(hp_bytes data)
{
    int64_t length = sizeof HP_EXIF_PREFIX;
    bool has_it = data.size >= length && memcmp(data.data, HP_EXIF_PREFIX, length - 1) == 0;
    return has_it ? (hp_bytes){data.data + length, data.size - length} : data;
}

static bool open_block(hp_tiff_file *file, hp_input *input, hp_bytes block)
{
    *input = (hp_input){.fd = -1, .memory = block.data, .regular = true, .size = block.size};
    return hp_tiff_file_open(file, input, block.size) && !file->form.big;
}

void hp_exif_read_directory(hp_tiff_file *file, int64_t directory, int *orientation,
                            hp_resolution *resolution)
{
    int64_t stated = hp_tiff_integer(file, directory, HP_TAG_ORIENTATION, 1);
    *orientation = stated >= 1 && stated <= 8 ? (int)stated : 1;
    int64_t unit = hp_tiff_integer(file, directory, HP_TAG_RESOLUTION_UNIT, HP_TIFF_INCH);
    double scale = unit == HP_TIFF_CENTIMETRE ? 2.54 : 1;
    hp_resolution found = {hp_tiff_real(file, directory, HP_TAG_X_RESOLUTION, 0) * scale,
                           hp_tiff_real(file, directory, HP_TAG_Y_RESOLUTION, 0) * scale,
                           unit == HP_TIFF_INCH || unit == HP_TIFF_CENTIMETRE};
    if (!resolution->in_inches)
        hp_resolution_offer(resolution, found);
}

void hp_exif_read(const uint8_t *data, int64_t bytes, int *orientation, hp_resolution *resolution)
{
    hp_input input;
    hp_tiff_file file;
    *orientation = 1;
    if (open_block(&file, &input, hp_exif_without_prefix((hp_bytes){data, bytes})))
        hp_exif_read_directory(&file, file.first, orientation, resolution);
}

static bool is_windows_text(int tag)
{
    return tag >= TAG_FIRST_WINDOWS_TEXT && tag <= TAG_LAST_WINDOWS_TEXT;
}

static bool is_string(const hp_tiff_entry *entry)
{
    return entry->type == HP_TIFF_ASCII || entry->type == HP_TIFF_UTF8;
}

/* A page's other tags tell how its pixels are stored, or are private and may depend on them. */
bool hp_exif_takes_tag(const hp_tiff_entry *entry)
{
    int tag = entry->tag;
    return (is_string(entry) && tag < FIRST_PRIVATE_TAG && tag != HP_TAG_INK_NAMES) ||
           is_windows_text(tag) || tag == HP_TAG_COPYRIGHT || tag == HP_TAG_ORIENTATION ||
           tag == TAG_RATING || tag == TAG_RATING_PERCENT || tag == HP_TAG_PHOTO ||
           tag == HP_TAG_GPS;
}

/* The further tags that the main part of a block may have. */
static bool suits_block(int tag)
{
    static const int tags[] = {HP_TAG_WIDTH,         HP_TAG_HEIGHT,          HP_TAG_X_RESOLUTION,
                               HP_TAG_Y_RESOLUTION,  HP_TAG_RESOLUTION_UNIT, HP_TAG_WHITE_POINT,
                               HP_TAG_YCBCR_WEIGHTS, HP_TAG_YCBCR_SITING,    HP_TAG_PRIMARIES};
    for (int i = 0; i < HP_COUNT(tags); i++)
        if (tag == tags[i])
            return true;
    return tag >= FIRST_PRIVATE_TAG;
}

bool hp_exif_is_layout(const char *description)
{
    static const char *const starts[] = {"ImageJ=", "SCIFIO=", "shape=", "Aperio "};
    for (int i = 0; i < HP_COUNT(starts); i++)
        if (strncmp(description, starts[i], strlen(starts[i])) == 0)
            return true;
    return (description[0] == '<' && strstr(description, "OME>")) ||
           (description[0] == '{' && strstr(description, "\"shape\": ["));
}

/* An offset would be wrong in a new place, and a block has no integers of 64 bits. */
static bool may_be_kept(const hp_tiff_entry *entry, int part)
{
    enum { GPS_METHOD = 27, GPS_AREA = 28 };
    int tag = entry->tag;
    bool is_text = is_string(entry) || is_windows_text(tag) || tag == HP_TAG_COMMENT ||
                   (part == HP_EXIF_GPS && (tag == GPS_METHOD || tag == GPS_AREA));
    for (int i = HP_EXIF_PHOTO; i < HP_EXIF_PARTS; i++)
        if (tag == pointers[i].tag)
            return false;
    return (entry->type < HP_TIFF_IFD || is_string(entry)) && tag != HP_TAG_MAKER_NOTE &&
           tag != HP_TAG_DNG_PRIVATE && (is_text || hp_tiff_value_bytes(entry) <= MOST_DATA_BYTES);
}

typedef struct {
    hp_tiff_file *file;
    hp_exif *exif;
    bool for_page; /* the tags come from a TIFF's page, or go to one */
    int64_t room;  /* for more values */
    hp_arena *arena;
} loading;

static bool load_entry(loading *load, int part, hp_tiff_entry entry, hp_error *error)
{
    hp_tiff_tags *tags = &load->exif->parts[part];
    bool belongs = part != HP_EXIF_MAIN || hp_exif_takes_tag(&entry) ||
                   (!load->for_page && suits_block(entry.tag));
    if (!belongs || !may_be_kept(&entry, part) || hp_tiff_tags_find(tags, entry.tag))
        return true;
    int64_t bytes = hp_tiff_value_bytes(&entry);
    load->room -= bytes;
    if (load->room < 0)
        return hp_fail(error, "its EXIF is over the limit of %d MiB; leave out --keep-metadata",
                       HP_MAX_METADATA_BYTES >> 20);
    if (!hp_tiff_load_values(load->file, &entry, load->arena, error))
        return false;
    bool is_layout =
        load->for_page && entry.tag == HP_TAG_DESCRIPTION && hp_exif_is_layout(entry.values);
    if (!is_layout && (bytes <= MOST_DATA_BYTES || !hp_may_hold_picture(entry.values, bytes)))
        tags->entries[tags->count++] = entry;
    return true;
}

static bool load_part(loading *load, int part, int64_t directory, hp_error *error)
{
    hp_tiff_tags *tags = &load->exif->parts[part];
    int64_t count = hp_tiff_count_entries(load->file, directory);
    load->exif->damaged |= count < 0 || count > MOST_TAGS;
    count = hp_clamp(count, 0, MOST_TAGS);
    tags->entries = hp_arena_alloc(load->arena, count + ADDED_TAGS, sizeof *tags->entries, error);
    for (int64_t i = 0; tags->entries && i < count; i++) {
        hp_tiff_entry entry;
        if (!hp_tiff_entry_at(load->file, directory, i, &entry))
            load->exif->damaged = true;
        else if (!load_entry(load, part, entry, error))
            return false;
    }
    return tags->entries != NULL;
}

/* The directory after the main one is the thumbnail's, and is never read. */
static bool load_exif(hp_exif *exif, hp_tiff_file *file, int64_t directory, bool for_page,
                      hp_arena *arena, hp_error *error)
{
    int64_t at[HP_EXIF_PARTS] = {directory};
    loading load = {file, exif, for_page, HP_MAX_METADATA_BYTES, arena};
    *exif = (hp_exif){0};
    for (int i = 0; i < HP_EXIF_PARTS; i++) {
        hp_tiff_entry pointer;
        if (i && hp_tiff_find_tag(file, at[pointers[i].parent], pointers[i].tag, &pointer))
            at[i] = hp_tiff_number(file, &pointer, 0);
        if (at[i] && !load_part(&load, i, at[i], error))
            return false;
    }
    for (int i = HP_EXIF_PARTS - 1; i > HP_EXIF_MAIN; i--)
        if (exif->parts[i].count)
            hp_tiff_add_number(&exif->parts[pointers[i].parent], pointers[i].tag, HP_TIFF_LONG, 0);
    return true;
}

static int64_t part_bytes(const hp_tiff_tags *part, hp_tiff_form form)
{
    return part->count ? hp_tiff_directory_bytes(part, form) : 0;
}

int64_t hp_exif_parts_bytes(const hp_exif *exif, hp_tiff_form form)
{
    int64_t bytes = 0;
    for (int i = HP_EXIF_PHOTO; i < HP_EXIF_PARTS; i++)
        bytes += part_bytes(&exif->parts[i], form);
    return bytes;
}

void hp_exif_make_parts(uint8_t *to, hp_exif *exif, hp_tiff_form form, int64_t offset)
{
    int64_t at = hp_exif_parts_bytes(exif, form);
    for (int i = HP_EXIF_PARTS - 1; i > HP_EXIF_MAIN; i--) {
        if (!exif->parts[i].count)
            continue;
        at -= part_bytes(&exif->parts[i], form);
        hp_tiff_make_directory(to + at, &exif->parts[i], form, offset + at);
        hp_tiff_entry *pointer =
            hp_tiff_tags_find(&exif->parts[pointers[i].parent], pointers[i].tag);
        pointer->type = form.big ? HP_TIFF_IFD8 : HP_TIFF_LONG;
        pointer->offset = offset + at;
    }
}

/* A block keeps the byte order of its source, since that is also the order of its comment. */
static bool make_block(hp_exif *exif, bool big_endian, hp_bytes *block, hp_arena *arena,
                       hp_error *error)
{
    hp_tiff_form form = {.big_endian = big_endian};
    hp_tiff_tags *first = &exif->parts[HP_EXIF_MAIN];
    int64_t parts_at = HP_TIFF_HEADER_BYTES + hp_tiff_directory_bytes(first, form);
    int64_t size = parts_at + hp_exif_parts_bytes(exif, form);
    uint8_t *bytes = hp_arena_alloc(arena, size, 1, error);
    if (!bytes)
        return false;
    hp_tiff_make_header(bytes, form, HP_TIFF_HEADER_BYTES);
    hp_exif_make_parts(bytes + parts_at, exif, form, parts_at);
    hp_tiff_make_directory(bytes + HP_TIFF_HEADER_BYTES, first, form, HP_TIFF_HEADER_BYTES);
    *block = (hp_bytes){bytes, size};
    return true;
}

bool hp_exif_from_page(hp_tiff_file *file, int64_t directory, hp_bytes *block, bool *damaged,
                       hp_arena *arena, hp_error *error)
{
    hp_exif exif;
    if (!load_exif(&exif, file, directory, true, arena, error))
        return false;
    *damaged = exif.damaged;
    return !exif.parts[HP_EXIF_MAIN].count ||
           make_block(&exif, file->form.big_endian, block, arena, error);
}

bool hp_exif_for_page(hp_exif *exif, hp_bytes block, hp_arena *arena, hp_error *error)
{
    hp_input input;
    hp_tiff_file file;
    *exif = (hp_exif){0};
    if (!open_block(&file, &input, block))
        return true;
    if (!load_exif(exif, &file, file.first, true, arena, error))
        return false;
    hp_tiff_entry *comment = hp_tiff_tags_find(&exif->parts[HP_EXIF_PHOTO], HP_TAG_COMMENT);
    if (file.form.big_endian && comment && strcmp(comment->values, "UNICODE") == 0 &&
        comment->count > CHARSET_BYTES)
        hp_reverse_bytes((uint8_t *)comment->values + CHARSET_BYTES, 2,
                         (comment->count - CHARSET_BYTES) / 2);
    return true;
}

/* Does nothing if the part lacks the tag. */
static void set_number(const hp_tiff_tags *part, int tag, int64_t number)
{
    hp_tiff_entry *entry = hp_tiff_tags_find(part, tag);
    if (!entry)
        return;
    bool stays_short = entry->type == HP_TIFF_SHORT && number <= UINT16_MAX;
    *entry = (hp_tiff_entry){tag, stays_short ? HP_TIFF_SHORT : HP_TIFF_LONG, 1, .offset = number};
}

static void replace_tag(hp_tiff_tags *part, hp_tiff_entry entry)
{
    hp_tiff_entry *old = hp_tiff_tags_find(part, entry.tag);
    *(old ? old : &part->entries[part->count++]) = entry;
}

/* `ratios` is room for the values. */
static void set_resolution(hp_tiff_tags *part, hp_resolution resolution, uint32_t ratios[2][2])
{
    for (int i = 0; i < 2; i++) {
        hp_tiff_ratio(i ? resolution.y : resolution.x, ratios[i]);
        replace_tag(part, (hp_tiff_entry){HP_TAG_X_RESOLUTION + i, HP_TIFF_RATIONAL, 1, ratios[i]});
    }
    replace_tag(part,
                (hp_tiff_entry){HP_TAG_RESOLUTION_UNIT, HP_TIFF_SHORT, 1,
                                .offset = resolution.in_inches ? HP_TIFF_INCH : HP_TIFF_NO_UNIT});
}

bool hp_exif_update(hp_bytes *block, const hp_picture_facts *picture, hp_arena *arena,
                    hp_error *error)
{
    hp_input input;
    hp_tiff_file file;
    hp_exif exif;
    bool is_exif =
        open_block(&file, &input, *block) && hp_tiff_count_entries(&file, file.first) >= 0;
    *block = (hp_bytes){0};
    if (!is_exif)
        return true;
    if (!load_exif(&exif, &file, file.first, false, arena, error))
        return false;
    hp_tiff_tags *first = &exif.parts[HP_EXIF_MAIN], *photo = &exif.parts[HP_EXIF_PHOTO];
    if (picture->turned)
        set_number(first, HP_TAG_ORIENTATION, 1);
    set_number(first, HP_TAG_WIDTH, picture->width);
    set_number(first, HP_TAG_HEIGHT, picture->height);
    set_number(photo, HP_TAG_PHOTO_WIDTH, picture->width);
    set_number(photo, HP_TAG_PHOTO_HEIGHT, picture->height);

    int orientation;
    uint32_t ratios[2][2];
    hp_resolution stated = {0}, actual = picture->resolution;
    hp_exif_read_directory(&file, file.first, &orientation, &stated);
    if (actual.x > 0 && (actual.x != actual.y || stated.x != stated.y || !first->count))
        set_resolution(first, actual, ratios);
    return make_block(&exif, file.form.big_endian, block, arena, error);
}
