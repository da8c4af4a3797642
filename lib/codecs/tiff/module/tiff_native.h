/* What a TIFF passes on to a TIFF that is made from it, in the description's `native`. */
#ifndef HP_CODECS_TIFF_MODULE_TIFF_NATIVE_H
#define HP_CODECS_TIFF_MODULE_TIFF_NATIVE_H

#include <tiff.h>

#include "codecs/metadata/directory.h"
#include "core/description.h"

/* The private tags that are carried. */
enum {
    HP_TAG_PIXEL_SCALE = 33550,
    HP_TAG_TIE_POINTS = 33922,
    HP_TAG_TRANSFORMATION = 34264,
    HP_TAG_GEO_KEYS = 34735,
    HP_TAG_GEO_DOUBLES = 34736,
    HP_TAG_GEO_TEXT = 34737,
    HP_TAG_GDAL_METADATA = 42112,
    HP_TAG_GDAL_NODATA = 42113,
    HP_TAG_RPC = 50844,
};

enum { HP_STACK_CHANNEL, HP_STACK_SLICE, HP_STACK_TIME, HP_STACK_AXES };

/* Which page is which. The one at (c, z, t) is number c * stride[0] + z * stride[1] + ... */
typedef struct {
    enum { HP_STACK_PLAIN, HP_STACK_IMAGEJ, HP_STACK_OME } kind; /* whose description it has */
    int64_t size[HP_STACK_AXES], stride[HP_STACK_AXES];
} hp_tiff_stack;

static inline int64_t hp_tiff_stack_pages(const hp_tiff_stack *stack)
{
    return stack->size[HP_STACK_CHANNEL] * stack->size[HP_STACK_SLICE] * stack->size[HP_STACK_TIME];
}

enum { HP_TIFF_NATIVE_TAGS = 10 };

/* Zeros say nothing. */
typedef struct {
    /* A page's samples: how many there are, how many are its colour, and which is alpha, if any. */
    int samples, colours, alpha;
    hp_tiff_stack stack;
    bool volume;          /* all pages were read as one tensor */
    bool all_metadata;    /* --keep-metadata is given */
    bool deflated;        /* the result is to be, since it replaces a compressed file */
    double relative_size; /* as in hp_tiff_survey, if the pages differ */
    /* As they were for the input. */
    hp_matrix to_map;
    hp_spacing spacing;
    /* The tags of the map, the palette and the description of the stack, as the file has them. */
    hp_tiff_entry tags[HP_TIFF_NATIVE_TAGS];
    int tag_count;
} hp_tiff_native;

/* Loads a tag of the page at `directory` into `native`, if it is there and of that type. */
bool hp_tiff_native_load(hp_tiff_native *native, hp_tiff_file *file, int64_t directory, int tag,
                         int type, hp_arena *arena, hp_error *error);

/* The entry for `tag`, which has no values if there is none. A zero follows any that it has. */
hp_tiff_entry hp_tiff_native_tag(const hp_tiff_native *native, int tag);

/* Between the struct and bytes that hold no pointer. An unpacked one points into `bytes`. */
bool hp_tiff_native_pack(const hp_tiff_native *native, hp_bytes *bytes, hp_arena *arena,
                         hp_error *error);
void hp_tiff_native_unpack(hp_bytes bytes, hp_tiff_native *native);

#endif
