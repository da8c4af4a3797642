/* Reads the rows of any input file. */
#ifndef HP_CODECS_READER_H
#define HP_CODECS_READER_H

#include "codecs/format.h"
#include "codecs/metadata/metadata.h"
#include "core/tensor.h"
#include "io/input.h"

typedef enum { HP_LAYOUT_UNSTATED, HP_LAYOUT_CHW, HP_LAYOUT_HWC } hp_layout;

typedef struct {
    hp_layout layout; /* of an array */
    bool flat;        /* an array of any rank is read as hp_shape_flat() */
    bool unlimited;   /* an array may have any size */
    bool flow;        /* a .flo is expected */
    int64_t max_pixels;
    bool indexed, to_srgb;
    bool to_half;         /* the caller rounds an array's samples to fp16 */
    bool keep_type;       /* an array's samples stay in the type that they are stored in */
    bool allow_truncated; /* a cut file is read as far as it goes, with a warning */
    bool thorough;        /* look for more kinds of damage, at some cost in speed */
    bool keep_metadata;   /* fill in the reader's `metadata` */
} hp_read_options;

typedef struct hp_reader hp_reader;
struct hp_reader {
    hp_format format;
    hp_tensor tensor;     /* what `read` delivers */
    hp_dims dims;         /* an array's own; C, H, W for an image, before it is turned upright */
    char stored_type[16]; /* NumPy's name for it */
    bool flat, channels_last, alpha, cmyk;
    int orientation; /* EXIF, 1 to 8 */
    hp_colour colour;
    hp_palette palette;
    hp_metadata metadata;

    /* Fills rows of the view. Each row is asked for once, in order if `ordered`; else from any
     * thread. Rows that span items cover them whole. The last row checks the file's end. */
    bool (*read)(hp_reader *reader, const hp_view *view, hp_range rows, hp_error *error);
    bool ordered;
    const hp_strided *array; /* if not NULL, the samples as stored, which may be used in place */
    int64_t least_rows;      /* fewer at a time are slow */
    int64_t held_bytes;      /* about what reading will hold, for a file that cannot stream */
    hp_range wanted[2]; /* by hp_axis; may be narrowed before reading, to leave the rest unset */
    int reduction;      /* see hp_reader_reduce */

    /* If not NULL, this makes each row into one of `recoloured`, on any thread. */
    void (*recolour)(const hp_reader *reader, const void *in, void *out);
    hp_tensor recoloured;

    hp_read_options options;
    hp_input input;
    hp_arena *arena;
    hp_warnings *warnings;
    void *state, *transform;  /* the format's, and the colour conversion's */
    struct hp_cms_guard *cms; /* which owns `transform` */
    void (*report)(const hp_reader *reader, hp_warnings *warnings); /* optional */
    void (*release)(hp_reader *reader);
};

/* Reads the header, and checks it against the limits and the file's size.
 * The reader must stay where it is, and be closed whether or not this succeeds. */
bool hp_reader_open(hp_reader *reader, hp_source source, const hp_read_options *options,
                    hp_arena *arena, hp_warnings *warnings, hp_error *error);
void hp_reader_close(hp_reader *reader);

/* After the last row: warns of what reading the rows has found. */
void hp_reader_report(const hp_reader *reader, hp_warnings *warnings);

/* Gives a flat reader, before its first row, the shape that it would have had otherwise. */
bool hp_reader_unflatten(hp_reader *reader, hp_error *error);

/* Before any row is read, lets the decoder shrink the image by a factor of up to `most`, and
 * returns the factor; 1 for all but JPEG. The tensors' sides are divided by it, rounding up. */
int hp_reader_reduce(hp_reader *reader, int64_t most);

/* What the reader gives in the end, after `recolour`. */
static inline const hp_tensor *hp_reader_result(const hp_reader *reader)
{
    return reader->recolour ? &reader->recoloured : &reader->tensor;
}

#endif
