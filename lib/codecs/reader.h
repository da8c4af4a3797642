/* A reader delivers the rows of one input, whatever its format. open.h opens and closes it. This
 * is the contract between the codec, which fills it in, and the pipeline, which calls `read`. */
#ifndef HP_CODECS_READER_H
#define HP_CODECS_READER_H

#include "codecs/codec.h"
#include "codecs/samples.h"
#include "codecs/ycbcr.h"
#include "core/description.h"

#define HP_DEFAULT_MAX_CLAIMED_PIXELS (INT64_C(1) << 28)

typedef enum { HP_LAYOUT_UNSTATED, HP_LAYOUT_CHW, HP_LAYOUT_HWC } hp_layout;

typedef struct {
    hp_layout layout;           /* of an array */
    bool flat;                  /* an array of any rank is read as hp_shape_flat() */
    bool unlimited;             /* an array may have any size */
    bool flow;                  /* the input is for warp-grid --flow */
    int64_t max_pixels;         /* the limit for one item */
    int64_t max_claimed_pixels; /* a lower one, or 0: see hp_reader_check_claim */
    bool indexed;               /* an image with a palette gives its indices, and sets `palette` */
    bool keep_palette;       /* the same, but only for a palette of up to 256 entries of 8 bits */
    bool keep_long_palette;  /* the same for a TIFF's longer one, which goes into `native` */
    bool to_srgb;            /* an image is to be converted to sRGB */
    hp_narrowing narrowing;  /* for hp_decode_opaque */
    unsigned kept_types;     /* HP_BIT of each type that is delivered as it is stored */
    bool allow_truncated;    /* a cut file is read as far as it goes, with a warning */
    bool thorough;           /* look for more kinds of damage, at some cost in speed */
    bool keep_metadata;      /* fill in all of the description's `metadata` */
    bool keep_native;        /* the result may be an image, so fill in the description's `native` */
    bool find_extras;        /* fill in the reader's `extras`, even if that takes more reading */
    bool every_picture;      /* the caller goes on to the file's further pages or frames */
    bool volume;             /* a file's pages are the slices of a volume */
    const char *tensor_name; /* which of a file's tensors to read; NULL for its only one */
} hp_read_options;

struct hp_canvas; /* in decoded_frame.h */

struct hp_reader {
    /* These are set before the codec's open_reader is called. */
    const hp_codec *format;
    hp_read_options options;
    hp_input input;
    hp_arena *arena;       /* lasts until the reader is closed; for one thread at a time */
    hp_warnings *warnings; /* likewise: a `read` that is not `ordered` warns through `report` */

    /* The codec describes the samples. For an image it starts with hp_reader_set_image.
     *
     * The tensor is what `read` delivers, planar or interleaved, with any number of channels.
     * Unsigned levels of up to 8 bits come as HP_U8, those of up to 16 as HP_U16, and fp16 and
     * bf16 as they are. All else comes by value as HP_F32, unless it is one of the `kept_types`. */
    hp_tensor tensor;
    hp_dims dims;             /* an array's own shape; an image's is worked out from the tensor */
    bool flat, channels_last; /* of an array: see `options` */
    bool volume;              /* an image has the shape 1,C,D,H,W, and not C,H,W */
    bool lossless;            /* the format may be lossy, but this file is not */
    bool has_palette;         /* the file has one, even if its colours are delivered */
    int stretched_from; /* the largest level in the file, if its few bits are delivered as 8 */
    /* What the samples mean. */
    hp_description description;
    /* What the file holds besides the picture that is read, or NULL. It is a phrase for a message,
     * such as "further pages" or "a gain map". Only under `find_extras` must it be complete. */
    const char *extras;
    bool unread_pictures; /* among those are further pages, frames or parts, which cannot be read */
    /* How many pages or frames the file has, the first of which is read; 0 stands for 1. The
     * others are no `extras` and draw no warning here, since the output may carry them. */
    int64_t pictures;
    /* For an animation. Each call composes the next frame, starting with the first, and updates
     * `canvas`, which starts zeroed. A reader that is used for this is not asked for rows. */
    bool (*compose)(hp_reader *reader, struct hp_canvas *canvas, hp_error *error);

    /* Fills `rows` of every plane of `view`; see hp_view_row. Each row is asked for at most once.
     * If `ordered`, all are, in order and one call at a time, and the last checks the file's end.
     * If not, calls come from several threads at once. A call starts at a multiple of `least_rows`
     * within its item and ends at one or at the item's end, so that the height of a strip or tile
     * keeps each to one call. Rows that span items cover them whole. */
    bool (*read)(hp_reader *reader, const hp_view *view, hp_range rows, hp_error *error);
    bool ordered;
    int64_t least_rows;
    int64_t held_bytes;      /* about what reading will hold, for a file that cannot stream */
    const hp_strided *array; /* if not NULL, the samples as stored, which may be used in place */
    void *state;             /* the codec's own */
    /* Optional. After the last row, warns of what reading the rows has found. */
    void (*report)(const hp_reader *reader, hp_warnings *warnings);
    /* Optional. Frees what is not in the arena, also after open_reader has failed. */
    void (*release)(hp_reader *reader);

    /* Optional, for an image of bytes. It is called before the first `read`, once `wanted` is
     * final, and sets `ycbcr`. From then on the rows of `read` and `least_rows` are block rows,
     * of which the pipeline makes the tensor. Unless `task_pixels` is 0, there are threads to
     * spare, and it may clear `ordered`, for calls of about that size. Those are then of exactly
     * `least_rows`, and may warn, one at a time. */
    bool (*plan_ycbcr)(hp_reader *reader, int64_t task_pixels, hp_error *error);
    hp_ycbcr ycbcr;

    /* These may change between opening and the first `read`. */
    hp_range wanted[2]; /* by hp_axis, the columns and rows in use; others may stay unset */
    int reduction;      /* see hp_reader_reduce */

    /* Set by colour/colour.c. If not NULL, `recolour` turns `rows` of the tensor into those of
     * `recoloured`, on any thread. Its levels fill their type. */
    void (*recolour)(const hp_reader *reader, const hp_view *in, const hp_view *out, hp_range rows);
    hp_tensor recoloured;
    struct hp_conversion *conversion;
};

/* What the reader gives in the end, after `recolour`. */
static inline const hp_tensor *hp_reader_result(const hp_reader *reader)
{
    return reader->recolour ? &reader->recoloured : &reader->tensor;
}

/* That result's `max_level`, such as 1023, if its levels do not fill their type. Otherwise 0. */
static inline int hp_reader_short_range(const hp_reader *reader)
{
    bool whole = reader->recolour ||
                 (float)reader->description.max_level == hp_type_max(reader->tensor.type);
    return whole ? 0 : reader->description.max_level;
}

/* The stored number that loads as 1, in what the reader gives. */
static inline float hp_reader_full_level(const hp_reader *reader)
{
    hp_type type = hp_reader_result(reader)->type;
    int range = hp_reader_short_range(reader);
    return !hp_type_is_levels(type) ? 1 : range ? (float)range : hp_type_max(type);
}

/* After the last row: adds to `warnings` what reading the rows has found. */
void hp_reader_report(const hp_reader *reader, hp_warnings *warnings);

/* The rest is for codecs. */

/* The type in which to deliver samples that the file stores as `stored`. */
static inline hp_type hp_reader_delivered_type(const hp_reader *reader, hp_type stored)
{
    bool kept = !hp_type_is_opaque(stored) || reader->options.kept_types & HP_BIT(stored);
    return kept ? stored : HP_F32;
}

/* Describes an interleaved image that is read in order, and checks it against the limits. Call it
 * before spending memory. The codec may then clear `tensor.interleaved` or `ordered`, and change
 * `stored_type`. */
bool hp_reader_set_image(hp_reader *reader, int64_t width, int64_t height, int channels,
                         hp_type type, hp_error *error);

/* For an image that a tiny file could claim to hold, checks its size against that lower limit. */
bool hp_reader_check_claim(const hp_reader *reader, hp_error *error);

/* Makes that image a volume of `depth` slices, and checks the limits again. */
bool hp_reader_set_volume(hp_reader *reader, int64_t depth, hp_error *error);

#define HP_TRUNCATED "the file is truncated"

/* For a file that ends before its pixels do, as `cause` says. Under --allow-truncated this warns,
 * and the codec goes on to fill the rest. Otherwise it fails. */
bool hp_reader_accept_cut(hp_reader *reader, const char *cause, hp_error *error);

/* The same for damage that the decoder has reported in the pixels, and can go on from. */
bool hp_reader_accept_damage(hp_reader *reader, const char *cause, hp_error *error);

/* For an input that goes on with another picture. */
void hp_reader_warn_of_more_pictures(hp_reader *reader);

/* Under `find_extras`, sets the reader's `extras` if anything but padding lies from `end` on. That
 * is bytes of 0 or 255, and white space. `declared` says what the file's header announces there, or
 * is NULL. */
bool hp_reader_find_trailer(hp_reader *reader, int64_t end, const char *declared, hp_error *error);

/* Reads that part of the input into the arena. NULL on failure. */
uint8_t *hp_reader_load(hp_reader *reader, int64_t offset, int64_t bytes, hp_error *error);

static inline hp_range hp_overlap(hp_range a, hp_range b)
{
    return (hp_range){hp_max(a.first, b.first), hp_min(a.end, b.end)};
}

#endif
