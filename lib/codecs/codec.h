/* What a file format states about itself. Each folder here defines one hp_codec for each of its
 * formats, and table.h lists them. All other code goes by these fields, never by which format it
 * is. A field that is left out is zero, which always means "no" or "none". */
#ifndef HP_CODECS_CODEC_H
#define HP_CODECS_CODEC_H

#include "core/tensor.h"
#include "io/input.h"
#include "io/output.h"

typedef struct hp_reader hp_reader; /* in reader.h */
typedef struct hp_writer hp_writer; /* in writer.h */

enum { HP_SIGNATURE_BYTES = 32 }; /* a format is told by this much of a file's start */

/* Bytes that a file has at a fixed place. Write one as HP_SIGNATURE(8, "WEBP"). */
typedef struct {
    int offset, bytes;
    const char *text;
} hp_signature;
#define HP_SIGNATURE(offset, text)                                                                 \
    {                                                                                              \
        offset, sizeof(text) - 1, text                                                             \
    }

/* How to write a file. A codec heeds those that it names in `takes`. */
typedef struct {
    int quality;                      /* --quality, 1 to 100 */
    bool full_chroma;                 /* --chroma 444 */
    bool quality_given, chroma_given; /* or else those two are only defaults */
    /* Where they are not given, the output is to be no coarser than an input of its own format,
     * whose coding is in the description's `native`. */
    bool as_fine_as_input;
    bool small;              /* --compression small */
    bool small_given;        /* --compression is given, either way */
    bool lossless;           /* --lossless */
    const char *tensor_name; /* --tensor, or NULL */
} hp_write_options;

enum {
    HP_TAKES_QUALITY = 1,
    HP_TAKES_CHROMA = 2,
    HP_TAKES_COMPRESSION = 4,
    HP_TAKES_LOSSLESS = 8,
    HP_TAKES_METADATA = 16, /* --keep-metadata */
};

/* The parts of a description that a format's writer can store. */
enum {
    HP_CARRIES_PALETTE = 1 << 0,
    HP_CARRIES_PALETTE_ALPHA = 1 << 1,
    HP_CARRIES_PROFILE = 1 << 2,
    HP_CARRIES_GRAY_PROFILE = 1 << 3,
    HP_CARRIES_COLOUR_CODES = 1 << 4, /* those of H.273, for the full range */
    HP_CARRIES_GAMMA = 1 << 5,        /* and all the rest of an hp_colour, apart from `linear` */
    HP_CARRIES_LINEAR_LIGHT = 1 << 6, /* with its chromaticities, and no other colour space */
    HP_CARRIES_BANDS = 1 << 7,
    HP_CARRIES_HOLE = 1 << 8,
    HP_CARRIES_MAP = 1 << 9,
    HP_CARRIES_RESOLUTION = 1 << 10,
    HP_CARRIES_PAGES = 1 << 11,     /* an hp_sequence of pictures of any sizes */
    HP_CARRIES_ANIMATION = 1 << 12, /* an hp_sequence of frames of one size, with their timing */
};

/* The functions that decode and encode, which for a heavy codec are in a module. */
typedef struct {
    /* Reads the header of reader->input and fills in the reader, as reader.h describes. */
    bool (*open_reader)(hp_reader *reader, hp_error *error);
    /* Writes the header and fills in the rest of the writer, as writer.h describes. */
    bool (*open_writer)(hp_writer *writer, hp_error *error);
    /* Optional. Returns the largest factor, up to `most`, by which an open reader can shrink its
     * picture while decoding. Its `read` then finds that factor in reader->reduction. */
    int (*reduce)(const hp_reader *reader, int64_t most);
} hp_codec_functions;

#define HP_BIT(number) (1u << (number))
#define HP_LEVEL_TYPES (HP_BIT(HP_U8) | HP_BIT(HP_U16))
#define HP_FLOAT_TYPES (HP_BIT(HP_F16) | HP_BIT(HP_F32))
#define HP_ALL_TYPES (~0u)

typedef struct hp_codec hp_codec;
struct hp_codec {
    const char *name;          /* for -f, manifests and info: "jpeg" */
    const char *title;         /* for messages: "JPEG" */
    const char *extensions[5]; /* with their dots; new files get the first */

    /* A file is of this format if it has any of the signatures and `probe` agrees. Either may be
     * left out, and a format with neither is never read. `head` is the file's start, of which
     * there are 1 to HP_SIGNATURE_BYTES `bytes`. */
    hp_signature signatures[6];
    bool (*probe)(const uint8_t *head, int64_t bytes);

    /* An image is a picture of C,H,W samples of any type, perhaps with alpha, an orientation and a
     * profile. Otherwise the format holds an array of any shape, to which --layout applies. */
    bool image;

    /* What can be written. With both levels and floats among its `types`, an image holds floats
     * if the input was not levels or the chain makes a tensor. */
    unsigned types;     /* HP_BIT of each hp_type; 0 if the format is only read */
    unsigned channels;  /* of an image, HP_BIT of each count; 0 for any */
    int64_t max_side;   /* of an image; 0 for no limit of its own */
    bool volumes;       /* an image may have depth */
    unsigned carries;   /* HP_CARRIES_ flags */
    bool premultiplied; /* an image's colours are stored multiplied by its alpha */
    bool planar;        /* an image's writer takes planar rows, not interleaved ones */
    bool lossy;         /* it changes the samples, unless it takes --lossless and is given that */
    bool bare;          /* the file is only samples, so nothing in it tells its shape */
    unsigned takes;     /* HP_TAKES_ flags */

    /* What its files become where no format is asked for, if it is only read. NULL stands for
     * PNG, so a format that may hold floats must name one that keeps them. */
    const hp_codec *written_as;
    /* Optional. Returns the codec for `file`, where some files of the format are written as
     * another than the rest are. */
    const hp_codec *(*variant)(hp_input *file);

    /* For an array that is a header and then its samples in C order, as --stack needs: writes that
     * header. One for fewer items must never be longer. */
    bool (*write_header)(hp_output *output, hp_type type, const hp_dims *dims,
                         const hp_write_options *options, hp_error *error);

    /* Optional, for --skip-existing: whether a regular file that starts like this format reaches
     * its end, judged without decoding. The file may stop at any byte, or go on in zeros. */
    bool (*is_whole)(hp_input *file);

    /* Optional, for --frames: the length of the file that `stream` starts with, where another may
     * follow. It waits for no byte past that file's end. The length of a cut file may be too long,
     * and once it is over `limit` it need not be exact. -1 if the end cannot be told. */
    int64_t (*measure)(hp_input *stream, int64_t limit, hp_error *error);

    /* Or, for a file of pages, all of which can be read: the offset of the page that follows the
     * one at `after`, or of the first page if that is 0. 0 if there is none, and -1 on failure. The
     * reader then finds that offset in its input's `page`. */
    int64_t (*find_page)(hp_input *file, int64_t after, hp_error *error);

    hp_codec_functions functions; /* unless there is a `module` */
    const char *module;           /* the name of one that exports them: see module.h */
};

static inline bool hp_codec_stores(const hp_codec *codec, hp_type type)
{
    return codec->types & HP_BIT(type);
}

/* Whether writing with `options` changes the samples. */
static inline bool hp_codec_loses(const hp_codec *codec, const hp_write_options *options)
{
    return codec->lossy && !(options->lossless && codec->takes & HP_TAKES_LOSSLESS);
}

#endif
