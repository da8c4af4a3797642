#include "steps/shared_options.h"

/* Each in the order of the enum that it stands for. */
static const char *const layouts[] = {"chw", "hwc", NULL};
static const char *const channels[] = {"gray", "rgb", "bgr", "rgba", NULL};
static const char *const dtypes[] = {"fp32", "fp16", NULL};
static const char *const depths[] = {"8", "16", NULL};
static const char *const chromas[] = {"420", "444", NULL};
static const char *const compressions[] = {"fast", "small", NULL};

/* clang-format off */
const hp_option hp_shared_options[] = {
    [HP_OPTION_INPUT_LAYOUT] = {"input-layout", "LAYOUT", "the axes of an array that is read", layouts, 0, HP_FOR_INPUT | HP_FOR_INSPECTING},
    [HP_OPTION_CHANNELS] = {"channels", "KIND", "convert on load", channels, 0, HP_FOR_INPUT | HP_FOR_INSPECTING},
    [HP_OPTION_STRAIGHT_ALPHA] = {"straight-alpha", NULL, "blend colour without weighting it by alpha", NULL, 0, HP_FOR_INPUT},
    [HP_OPTION_INDEXED] = {"indexed", NULL, "keep a palette's indices, as for label masks", NULL, 0, HP_FOR_INPUT | HP_FOR_INSPECTING},
    [HP_OPTION_ORIENT] = {"orient", NULL, "apply EXIF orientation (the default)", NULL, 0, HP_FOR_INPUT | HP_FOR_INSPECTING},
    [HP_OPTION_NO_ORIENT] = {"no-orient", NULL, "ignore EXIF orientation", NULL, 0, HP_FOR_INPUT | HP_FOR_INSPECTING},
    [HP_OPTION_ORIENT_TIFF] = {"orient-tiff", NULL, "but still apply a TIFF's, as Pillow does", NULL, 0, HP_FOR_INPUT},
    [HP_OPTION_TO_SRGB] = {"to-srgb", NULL, "convert from the colour space that the file states", NULL, 0, HP_FOR_INPUT | HP_FOR_INSPECTING},
    [HP_OPTION_KEEP_VALUES] = {"keep-values", NULL, "plain numbers: no colour conversion, vectors or holes", NULL, 0, HP_FOR_INPUT},
    [HP_OPTION_FAST_DECODE] = {"fast-decode", NULL, "let a JPEG or WebP shrink while it is decoded", NULL, 0, HP_FOR_INPUT},
    [HP_OPTION_BACKGROUND] = {"background", "V[,V...]", "lay an image with alpha over this colour", NULL, 0, HP_FOR_INPUT | HP_FOR_INSPECTING},
    [HP_OPTION_ALLOW_TRUNCATED] = {"allow-truncated", NULL, "read what a cut or damaged file has", NULL, 0, HP_FOR_INPUT | HP_FOR_INSPECTING},
    [HP_OPTION_VOLUME] = {"volume", NULL, "read a TIFF's pages as the slices of a volume", NULL, 0, HP_FOR_INPUT | HP_FOR_INSPECTING},
    [HP_OPTION_TENSOR] = {"tensor", "NAME", "the tensor to read from or write to safetensors", NULL, 0, HP_FOR_INPUT | HP_FOR_INSPECTING},
    [HP_OPTION_DTYPE] = {"dtype", "TYPE", "the type to load into", dtypes, 0, HP_FOR_OUTPUT},
    [HP_OPTION_DEPTH] = {"depth", "BITS", "write integers", depths, 0, HP_FOR_OUTPUT},
    [HP_OPTION_UNSCALED] = {"unscaled", NULL, "integer samples keep their values, in and out", NULL, 0, HP_FOR_OUTPUT | HP_FOR_INSPECTING},
    [HP_OPTION_KEEP_TYPE] = {"keep-type", NULL, "keep an array's stored type, such as int64 labels", NULL, 0, HP_FOR_OUTPUT | HP_FOR_INSPECTING},
    [HP_OPTION_LAYOUT] = {"layout", "LAYOUT", "the axes of an array that is written", layouts, 0, HP_FOR_OUTPUT},
    [HP_OPTION_BATCH_AXIS] = {"batch-axis", NULL, "add a leading 1 to an output under rank 4", NULL, 0, HP_FOR_OUTPUT},
    [HP_OPTION_SQUEEZE] = {"squeeze", NULL, "drop every axis of size 1", NULL, 0, HP_FOR_OUTPUT},
    [HP_OPTION_KEEP_METADATA] = {"keep-metadata", NULL, "copy DPI, EXIF, XMP and IPTC to an image output", NULL, 0, HP_FOR_OUTPUT},
    [HP_OPTION_QUALITY] = {"quality", "N", "of a JPEG, WebP or AVIF, 1 to 100 (default 90)", NULL, 0, HP_FOR_OUTPUT},
    [HP_OPTION_CHROMA] = {"chroma", "SAMPLING", "JPEG chroma (default 420)", chromas, 0, HP_FOR_OUTPUT},
    [HP_OPTION_COMPRESSION] = {"compression", "EFFORT", "for PNG and TIFF (default fast)", compressions, 0, HP_FOR_OUTPUT},
    [HP_OPTION_LOSSLESS] = {"lossless", NULL, "write a WebP or AVIF that keeps every sample", NULL, 0, HP_FOR_OUTPUT},
    [HP_OPTION_MAX_PIXELS] = {"max-pixels", "N", "refuse a larger input or output (default 2^30)", NULL, 0, HP_FOR_RUNNING | HP_FOR_INSPECTING},
    [HP_OPTION_STRICT] = {"strict", NULL, "a warning fails its input", NULL, 0, HP_FOR_RUNNING | HP_FOR_INSPECTING},
    {0},
};
/* clang-format on */
