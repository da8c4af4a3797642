/* What halfpix knows of an image processor class of transformers. */
#ifndef HP_MODELS_CLASS_H
#define HP_MODELS_CLASS_H

#include "core/sides.h"
#include "models/config.h"
#include "models/keys.h"

/* How a class turns its "size" into a resize. Each is named after the best known class with it. */
typedef enum {
    HP_SIZED_PLAINLY,    /* a fixed size, a short side with or without a cap, or a box to fit */
    HP_SIZED_CONVNEXT,   /* the short side over crop_pct and a crop, or from 384 up a square */
    HP_SIZED_DETR,       /* plainly, but a short side needs a cap, which max_size may give */
    HP_SIZED_DPT,        /* a fixed size or keep_aspect_ratio, and ensure_multiple_of */
    HP_SIZED_GLPN,       /* the input's own size, down to a multiple of size_divisor */
    HP_SIZED_LEVIT,      /* the short side times 256/224 */
    HP_SIZED_MASKFORMER, /* as DETR, and up to a multiple of size_divisor */
    HP_SIZED_PIXTRAL,    /* shrunk to fit, and up to a multiple of patch_size */
    HP_SIZED_POOLFORMER, /* the size over crop_pct */
    HP_SIZED_PPLCNET,    /* the short side resize_short, with the long one rounded to nearest */
    HP_SIZED_QWEN,       /* an area between two bounds, in whole patches */
    HP_SIZED_SAM,        /* the long side */
    HP_SIZED_TEXTNET,    /* the short side, and up to a multiple of size_divisor */
    HP_SIZED_VILT,       /* the short side, a cap of 1333/800 of it, and down to a multiple */
    HP_SIZED_YOLOS,      /* as DETR, and down to a multiple of 16 */
} hp_sizing;

/* The numbers that Pillow gives its filters, and "resample" holds. */
typedef enum { HP_PIL_NEAREST, HP_PIL_LANCZOS, HP_PIL_BILINEAR, HP_PIL_BICUBIC } hp_pil_filter;

/* How a class departs from the commonest one, which resizes, rescales and normalizes. */
enum {
    HP_SHORT_SIDE = 1 << 0,  /* a bare number as "size" is the short side, and no square */
    HP_MAY_CROP = 1 << 1,    /* it heeds do_center_crop */
    HP_CROP_ON = 1 << 2,     /* which is true by default */
    HP_MAY_PAD = 1 << 3,     /* it heeds do_pad, and pads the end result to pad_size */
    HP_PAD_ON = 1 << 4,      /* which is true by default; alone, it only pads a list to one size */
    HP_OWN_PADDING = 1 << 5, /* do_pad means something that no step does */
    HP_RESIZE_OFF = 1 << 6,  /* do_resize is false by default */
    HP_NORMALIZE_OFF = 1 << 7,
    HP_NEVER_NORMALIZES = 1 << 8,
    HP_NEVER_RESCALES = 1 << 9,
    HP_NO_PIL = 1 << 10,          /* it has only the torchvision back end */
    HP_RESIZES_FLOATS = 1 << 11,  /* it rescales first */
    HP_BGR = 1 << 12,             /* it reverses the channels at the end */
    HP_BGR_IS_SETTING = 1 << 13,  /* unless do_flip_channel_order is false */
    HP_HAS_TOP = 1 << 14,         /* it has EfficientNet's rescale_offset and include_top */
    HP_ALWAYS_BICUBIC = 1 << 15,  /* whatever "resample" says */
    HP_ROWS_OF_PATCHES = 1 << 16, /* its patches stay in reading order, despite merge_size */
    HP_SIZE_ONLY = 1 << 17,       /* min_pixels and max_pixels do not overrule "size" */
    HP_IMAGE_SIZE = 1 << 18,      /* image_size does */
    HP_BARE_RESCALE = 1 << 19,    /* "rescale" overrules do_rescale */
    HP_PIXELS_ONLY = 1 << 20,     /* its area is min_pixels and max_pixels, whatever "size" says */
    HP_ALWAYS_PADS = 1 << 21,     /* it brings a list to one size, whatever do_pad says */
    HP_ONLY_PIL = 1 << 22,        /* it works as the PIL back end does, whichever is asked for */
    HP_NO_ANTIALIAS = 1 << 23,
    HP_IN_BF16 = 1 << 24,          /* it rescales and normalizes in bfloat16 */
    HP_PATCHES_AS_ITEMS = 1 << 25, /* each patch keeps the shape C,P,P */
    HP_CHANNELS_LAST = 1 << 26,    /* a row of patches holds P,P,C */
    HP_ALWAYS_SHORT = 1 << 27,     /* it overlooks longest_edge and default_to_square */
};

typedef struct {
    double mean[3], std[3];
} hp_normalization;

/* Writes the pieces for a picture of the size `in`: see models/families.h. Returns false, having
 * written nothing, if with these settings the class's `sizing` serves every size. */
typedef struct hp_processor hp_processor;
typedef bool hp_family(const hp_processor *processor, hp_sides in);

/* From `size` to `tiles`, apart from `traits`, these are the defaults of a config's keys. */
typedef struct {
    const char *name;        /* without "ImageProcessor" */
    const char *model_types; /* those that have it if their config names no class */
    hp_sizing sizing;
    hp_model_size size;
    hp_pil_filter resample;
    const hp_normalization *normalization; /* NULL if it has none */
    unsigned traits;
    double crop, pad; /* the sides of squares; 0 for none */
    double crop_pct;
    double rescale_factor; /* 0 stands for 1/255 */
    double multiple;       /* under whichever key its sizing has for that */
    struct {
        double size, merge, repeat;
    } patches;            /* zeros if it makes none */
    double tiles;         /* the most that it cuts */
    hp_family *family;    /* NULL if its steps never depend on the size */
    const hp_dict *dict;  /* NULL for only pixel_values */
    const char *harmless; /* patterns for its keys that do not bear on the result */
    const char *old_name; /* one that is not just this with another ending */
} hp_processor_class;

#endif
