/* Reads and makes TIFF's directories, as lists of entries. EXIF data is a small TIFF without
 * pixels, so this serves both. libtiff is left to decompress pixels. */
#ifndef HP_CODECS_METADATA_DIRECTORY_H
#define HP_CODECS_METADATA_DIRECTORY_H

#include "codecs/metadata/codes.h"
#include "core/arena.h"
#include "core/bytes.h"
#include "io/input.h"

typedef struct {
    int tag, type; /* TIFF's codes */
    int64_t count;
    const void *values; /* little-endian; NULL until they are loaded */
    int64_t offset;     /* where they are, in an entry that was found in a file */
} hp_tiff_entry;

typedef struct {
    hp_tiff_entry *entries;
    int count;
} hp_tiff_tags;

typedef struct {
    bool big, big_endian; /* the first is for BigTIFF */
} hp_tiff_form;

/* The size of one value, which is 0 for a type that TIFF does not have, and of all an entry's. */
int hp_tiff_type_bytes(int type);
int64_t hp_tiff_value_bytes(const hp_tiff_entry *entry);

/* Reading */

typedef struct {
    hp_input *input;
    int64_t size;
    hp_tiff_form form;
    int64_t first; /* the offset of its first directory */
    /* A read that fails counts as the file's end, and leaves its cause here. */
    bool unreadable;
    hp_error cause;
    /* The last bytes that were read, since most reads are of a few that lie close together. */
    uint8_t near[512];
    int64_t near_at, near_bytes;
} hp_tiff_file;

/* Each of these is false, or -1, if what it asks for is not all there. */
bool hp_tiff_file_open(hp_tiff_file *file, hp_input *input, int64_t size);
int64_t hp_tiff_count_entries(hp_tiff_file *file, int64_t directory);
int64_t hp_tiff_next_directory(hp_tiff_file *file, int64_t directory); /* 0 for none */
bool hp_tiff_entry_at(hp_tiff_file *file, int64_t directory, int64_t index, hp_tiff_entry *entry);
bool hp_tiff_find_tag(hp_tiff_file *file, int64_t directory, int tag, hp_tiff_entry *entry);
int64_t hp_tiff_number(hp_tiff_file *file, const hp_tiff_entry *entry, int64_t index);

/* The first value of a tag of unsigned integers, or of any that are unsigned; else `otherwise`. */
int64_t hp_tiff_integer(hp_tiff_file *file, int64_t directory, int tag, int64_t otherwise);
double hp_tiff_real(hp_tiff_file *file, int64_t directory, int tag, double otherwise);

/* Copies as much of a tag's text as fits in `room`, with a final zero. It is empty without one. */
void hp_tiff_text_start(hp_tiff_file *file, int64_t directory, int tag, char *to, int64_t room);

/* Sets the `values` of an entry that was found. A zero follows them in the arena. */
bool hp_tiff_load_values(hp_tiff_file *file, hp_tiff_entry *entry, hp_arena *arena,
                         hp_error *error);

/* Making */

/* The entry for `tag`, or NULL. */
hp_tiff_entry *hp_tiff_tags_find(const hp_tiff_tags *tags, int tag);

/* Each appends an entry, for which the list must have room. `values` are not copied. */
void hp_tiff_add(hp_tiff_tags *tags, int tag, int type, int64_t count, const void *values);
void hp_tiff_add_number(hp_tiff_tags *tags, int tag, int type, int64_t number);
void hp_tiff_add_text(hp_tiff_tags *tags, int tag, const char *text);

/* Sets a numerator and a denominator whose quotient is close to the positive `value`. */
void hp_tiff_ratio(double value, uint32_t ratio[2]);

/* Writes a file's header, of 8 bytes or for a BigTIFF 16, to `to`. */
enum { HP_TIFF_HEADER_BYTES = 8, HP_TIFF_BIG_HEADER_BYTES = 16 };
void hp_tiff_make_header(uint8_t *to, hp_tiff_form form, int64_t first_directory);

/* The bytes of a directory, with the values that follow it. */
int64_t hp_tiff_directory_bytes(const hp_tiff_tags *tags, hp_tiff_form form);

/* Sorts the entries, and writes them to `to` as a directory that lies at the even `offset` of its
 * file. An entry without `values` holds its `offset` as a number. */
void hp_tiff_make_directory(uint8_t *to, hp_tiff_tags *tags, hp_tiff_form form, int64_t offset);

/* Makes such a directory, of `count` entries, lead to the one at `next`. */
void hp_tiff_link_directory(uint8_t *directory, int count, hp_tiff_form form, int64_t next);

#endif
