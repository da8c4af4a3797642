/* The kernel table: the inner loops, once per instruction set, all giving the same bits.
 *
 * Kernels never allocate, fail or print, and keep no state, so any threads may call them at once.
 * They touch exactly the samples that they are given, except where a contract here asks for
 * padding. Inputs and outputs do not overlap.
 *
 * To *blend* is to make a row as a weighted sum of other rows, as a vertical pass does. To *filter*
 * is to do the same along a row. An output's *window* is the inputs that it sums, and a *tap* one
 * of those with its weight. plan/plan.h defines readable and float types, and each plan's tally. */
#ifndef HP_CPU_KERNELS_H
#define HP_CPU_KERNELS_H

#include "plan/plan.h"

/* A kernel that reads interleaved pixels takes up to this many channels. */
enum { HP_MAX_PIXEL_CHANNELS = 4 };
enum { HP_MAX_LANES = 16, HP_WARP_SCRATCH_BYTES = 896 << 10 };
enum { HP_WARP_BYTES_WIDTH = 16 }; /* the narrowest output of the warp_bytes kernel */

/* Samples in a row. If `stream`, `data` starts a cache line and writes may bypass the cache. */
typedef struct {
    void *data;
    hp_type type;
    bool stream;
} hp_row;

/* For the convert kernel: changes no value between readable and float types. */
static const hp_convert_plan hp_plain_conversion = {.in_range = 255, .out_range = 1};

/* A *series* of FMAs over `count` of a blend's rows, from its `first` on, which is stored in `out`.
 * cpu/resize/sum.h makes these, and explains blocks and levels. */
typedef struct {
    int first, count;
    const float *weight;  /* one for each of those rows */
    const float *start;   /* the series so far, which may be `out`; NULL at a block's start */
    const float *pending; /* rows of earlier blocks' sums, by level */
    uint32_t carries;     /* the levels to add after the series, from the lowest bit up */
    hp_row out;
} hp_row_series;

/* Weighted sums of rows of a readable type. Series that share rows are run together, because
 * reading a row again, even from the second-level cache, takes from the bandwidth to memory. */
enum { HP_PAIR_TAPS = 2 * HP_BLOCK, HP_BLEND_SERIES = 16 };
typedef struct {
    hp_type type;
    const void *row[2 * HP_PAIR_TAPS];
    hp_row_series series[HP_BLEND_SERIES];
    int rows, series_count; /* how many of each are set */
    int leading;            /* from this row on, prefetch what lies `ahead` bytes further */
    int64_t ahead;          /* any distance is safe */
} hp_blend;

enum {
    HP_FILTER_ROWS = 16,     /* the horizontal pass takes this many lines at once */
    HP_FILTER_NEAR_ROWS = 4, /* or, if `near`, a multiple of this many */
    HP_FILTER_OUTPUTS = 4,   /* at once; the pointers of more would not fit the registers */
    HP_FILTER_PIECE = 16,    /* outputs that it stores together */
    HP_FILTER_PADDING = 64,  /* samples that it may read after a line's columns */
    HP_STRIP_VECTORS = 8,    /* independent sums, to cover the latency of two FMA units */
    HP_STRIP_WIDTH = HP_STRIP_VECTORS * HP_MAX_LANES, /* the most, in samples */
    HP_STRIP_TAPS = 4 * HP_BLOCK,
};

/* The weights of a triangle filter's window, rounded to integers, as two straight ramps. One covers
 * its rows from `start` to `split`, and the other the rest. A ramp's last row weighs [0] + [1], and
 * each row above it [1] more. */
enum { HP_RAMP_ROWS = 15 }; /* the most; the sums of more would not fit 16 bits */
typedef struct {
    int32_t start, split;
    int16_t rising[2], falling[2];
} hp_ramps;

/* A weighted sum of `count` rows of an hp_strips, from its `first` on. */
typedef struct {
    uint64_t first, count;
    const float *weight;
    const int16_t *rounded; /* these two are as in hp_estimate */
    hp_ramps ramps;
    bool follows; /* the line before it is the row above */
} hp_strip_line;

/* The vertical pass that makes the lines of a horizontal one. Their windows start and end in order,
 * and leave no row out. The last row is named `taps` more times. */
typedef struct {
    const void *row[(HP_FILTER_ROWS + 1) * HP_STRIP_TAPS];
    hp_strip_line line[HP_FILTER_ROWS];
    int lines;     /* how many are set */
    int64_t width; /* of a row, in samples; at least a strip */
    int64_t taps;  /* how many weights each line has, with the zeros past its count */
    int64_t below; /* the bytes from these rows to the next job's, for prefetching */
    bool estimates;
    float unit[HP_FILTER_ROWS], lowest[HP_FILTER_ROWS], highest[HP_FILTER_ROWS];
} hp_strips;

/* In floats, between the levels of `pending` for rows of `width`. */
static inline int64_t hp_pending_stride(int64_t width)
{
    return hp_round_up(width, HP_MAX_LANES);
}

/* hp_taps rearranged for groups of outputs, the last group padded with its last output. */
typedef struct {
    /* Whether the windows of each *run* of `run_lanes` outputs start within as many inputs, as they
     * do when enlarging. A group is then a vector of runs. Otherwise it is one run of
     * HP_FILTER_PIECE, whose weights go by HP_FILTER_OUTPUTS at a time. */
    bool near;
    bool narrow;               /* so do their second taps */
    const int32_t *even_until; /* per group: the first output of the next with a short window */
    const int32_t *base;       /* per run: its lowest input */
    const int32_t *fewest;     /* per group: no count of it is lower */
    const int32_t *first;      /* per output: counted from its run's base */
    const int32_t *count;      /* per output */
    const float *weight;       /* per group, tap and output; -0 past the count */
} hp_grouped_taps;

/* The fixed weights of hp_taps, for multiplying two taps at once in 16 bits. Each output has
 * `pairs` words of two weights, which have `bits` fraction bits. If they are too `wide` for that, a
 * pair takes two words: the weights' high bits, and then their HP_PAIR_LOW_BITS. */
enum { HP_PAIR_LOW_BITS = 11 };
typedef struct {
    const int32_t *weight;
    int64_t pairs;
    int bits;
    bool wide;
} hp_pair_taps;

/* The horizontal pass over some rows of bytes, in Pillow's arithmetic. There are HP_BYTE_GROUPS
 * groups of `lanes` rows each. Interleaved rows are all in the first group, and their three
 * channels stand for the groups. A row may be named twice. */
enum { HP_BYTE_GROUPS = 3, HP_BYTE_OUTPUTS = 16 };
typedef struct {
    const hp_taps *taps;
    /* The tables have HP_BYTE_OUTPUTS outputs at a time, the last of which end at the row's end.
     * The words of four outputs' weights alternate. Each output's pairs start at an even column,
     * whose bytes from column 0 in the scratch are in `start`. */
    hp_pair_taps paired;
    const int64_t *start;
    const uint8_t *in[HP_BYTE_GROUPS][HP_MAX_LANES];
    uint8_t *out[HP_BYTE_GROUPS][HP_MAX_LANES];
    bool pixels_in, pixels_out;
    int64_t width; /* of the input, in columns */
    /* For each two of `room` columns, a vector for each group. There must be room for the windows
     * of any HP_BYTE_OUTPUTS outputs in a row, and for 32 columns more. */
    void *scratch;
    int64_t room;
} hp_byte_filter;

/* Some outputs of a horizontal pass, and the input columns that cover their windows. */
typedef struct {
    hp_range outputs, columns;
} hp_panel;

/* One panel of the horizontal pass. Its first output is a multiple of HP_MAX_LANES. */
typedef struct {
    const hp_taps *taps;
    const hp_grouped_taps *grouped;
    hp_panel panel;
    /* Either `strips` makes the lines, unless the taps are `near`, or they are in memory. There all
     * HP_FILTER_ROWS can be read, and hold fp32 from the panel's first column on. */
    const hp_strips *strips;
    const void *lines;
    int64_t stride;               /* in bytes */
    int rows;                     /* how many of the lines to filter */
    uint8_t *out[HP_FILTER_ROWS]; /* each starts with the panel's first output */
    hp_type out_type;
    /* Lines may hold pixels of several channels, unless the taps are `near`. Each channel's results
     * lie `out_stride` bytes after the one before, but bytes may be `pixels_out` too. */
    int64_t channels, out_stride;
    bool pixels_out;
    /* HP_FILTER_ROWS floats for each of HP_STRIP_WIDTH + `room` samples. That must be enough for
     * the windows of a piece, one window more, and 2 * HP_STRIP_WIDTH. If the taps are `near`, it
     * is a float for each output instead. */
    void *scratch;
    int64_t room;
} hp_filter;

/* The taps of OpenCV's first pass, in which each output has two. */
typedef struct {
    const hp_taps *taps;
    const int32_t *weight; /* per output: its two weights, as 16-bit integers */
    const int32_t *start;  /* and the byte of a row at which its first tap starts */
    /* In a planar input, `run` outputs at a time may find their taps in one load of 4 * `run`
     * bytes, from the first one's on. Per output, `order` then has their places in it, as a
     * shuffle. */
    int run; /* 1, 2 or 4 */
    const int32_t *order;
} hp_two_taps;

/* One row of that pass. */
typedef struct {
    hp_two_taps table;
    const uint8_t *in;
    int64_t width, channels; /* of the input, whose channels are interleaved */
    uint16_t *out;
    int64_t out_stride; /* the bytes from one channel's results to the next's */
    bool pixels_out;    /* or three channels stay interleaved */
} hp_interpolation;

/* One channel's share of a point plan. */
typedef struct {
    const hp_point_plan *plan;
    hp_row in;
    hp_row operand; /* if it has no data, `constant` is the operand */
    float constant, per_channel;
} hp_point_row;

/* (level * first factor + shift) * second factor, rounded three times. Each factor is the sum of a
 * head and a tail, with which a product nearly always rounds as a division would. */
typedef struct {
    float head[2], tail[2], shift;
    bool direct; /* it is only level * head[0] + shift, which is mostly enough for 16 bits */
} hp_level_formula;

/* One row of one tile, and its entries in the tables of hp_stitch_plan. */
typedef struct {
    hp_row in;
    const float *weight, *before, *total; /* along x, from the tile's first column on */
    float row_weight, row_before;
} hp_stitch_row;

enum { HP_YCBCR_PADDING = 64 }; /* how many bytes past a row may be read */

/* One row of a JPEG's pixels, and the Cb and Cr that lie nearest to it and next nearest. The
 * pointers are at the same column. */
typedef struct {
    const uint8_t *luma, *near[2], *far[2];
    int across, down;     /* how many pixels share a sample of chroma: 1 or 2 */
    bool interpolated;    /* if not, chroma is repeated, and `far` must be `near` */
    bool lower;           /* it is the second row of two that share */
    int64_t chroma_count; /* the samples in a row of chroma, whose ends count as edges */
    uint8_t *rgb[3];      /* each gets the pixels from its start on */
} hp_ycbcr_row;

/* The kernels of one instruction set. `count` is a row's length, in samples or pixels. */
typedef struct {
    const char *name;     /* as HALFPIX_ISA gives it */
    int lanes, run_lanes; /* in a vector, and in each part of it that can be permuted */

    /* Converts `in` to the type of `out` as `plan` says, ignoring its window. Returns the tally. */
    int64_t (*convert)(const hp_convert_plan *plan, hp_row in, hp_row out, int64_t count);
    /* Copies interleaved `pixels` to `rows`, one per channel and `stride` bytes apart. */
    void (*split)(const void *pixels, void *rows, int64_t stride, hp_type type, int64_t channels,
                  int64_t count);
    /* The reverse of `split`. */
    void (*merge)(const void *rows, int64_t stride, void *pixels, hp_type type, int64_t channels,
                  int64_t count);
    /* Converts `columns` of `row` in libjpeg's arithmetic. `scratch` has room for two rows of
     * chroma, each with twice HP_YCBCR_PADDING more samples. */
    void (*ycbcr_to_rgb)(const hp_ycbcr_row *row, hp_range columns, int16_t *scratch);
    /* Sets out[i] to in[index[i]], for samples of `type`. */
    void (*pick)(const void *in, const int32_t *index, hp_type type, void *out, int64_t count);
    /* Writes `rows` of `item` in every plane of `out`. `in` must hold all of that item. */
    void (*transpose)(const hp_plan *plan, const hp_view *in, const hp_view *out, int64_t item,
                      hp_range rows);

    /* Runs the series of `blend` in order, over at most HP_BLOCK rows. A series may read what those
     * before it wrote. */
    void (*blend)(const hp_blend *blend, int64_t count);
    /* Runs a `blend` of two series that stand for whole sums, of at most HP_PAIR_TAPS. Their
     * outputs differ only in address. The first starts at row 0, and the second, with no gap, ends
     * at the last row. */
    void (*blend_pair)(const hp_blend *blend, int64_t count);
    /* Runs one panel of the horizontal pass, from fp32 to a readable type. Returns how far it got:
     * to the panel's last output, unless too many estimates are in doubt. */
    int64_t (*filter)(const hp_filter *filter);

    /* Sums `taps` of `rows`, each with its `weight`, in the integer arithmetic of `rule`. They hold
     * 8 bits for Pillow's, and 16 for OpenCV's second pass. */
    void (*blend_exact)(hp_exact_rule rule, const void *const *rows, const int32_t *weight,
                        int taps, uint8_t *out, int64_t count);
    /* The same in Pillow's, for weights that are not wide, and twice their `pairs` of rows. `count`
     * is at least 4 * HP_MAX_LANES. */
    void (*blend_narrow)(const void *const *rows, hp_pair_taps weights, uint8_t *out,
                         int64_t count);
    /* Makes all outputs of the rows of `filter`. */
    void (*filter_exact)(const hp_byte_filter *filter);
    /* Makes all of the row's outputs. */
    void (*interpolate)(const hp_interpolation *row);

    /* Takes what `transpose` does, and HP_WARP_SCRATCH_BYTES of `scratch` that are aligned to
     * HP_ALIGNMENT. Returns the tally. */
    int64_t (*warp)(const hp_plan *plan, const hp_view *in, const hp_view *out, int64_t item,
                    hp_range rows, void *scratch);
    /* The same for a bilinear warp of bytes by a matrix, if hp_cpu_warps_bytes accepts it. Bytes
     * may be interleaved, in the input and in the output. */
    int64_t (*warp_bytes)(const hp_plan *plan, const hp_view *in, const hp_view *out, int64_t item,
                          hp_range rows);
    /* Takes each sample of `row` into its `mean`, which need not be set before its first tile. */
    void (*stitch)(const hp_stitch_row *row, float *mean, int64_t count);
    /* Applies the operation of `row` to each of its samples, into `out`. Returns the tally. */
    int64_t (*point)(const hp_point_row *row, hp_row out, int64_t count);
    /* Applies `formula` to each of `levels`, into `out`, which has a float type or HP_BF16. */
    void (*scale_levels)(const hp_level_formula *formula, const uint8_t *levels, hp_row out,
                         int64_t count);
    /* Writes to `out` the samples of `plan` from number `index` on. */
    void (*fill)(const hp_fill_plan *plan, uint64_t index, hp_row out, int64_t count);

    /* Call this after writing rows that have `stream` set, before another thread reads them. */
    void (*fence)(void);
} hp_kernels;

/* A build has the scalar table and those of its architecture. */
extern const hp_kernels hp_kernels_scalar, hp_kernels_avx2, hp_kernels_avx512, hp_kernels_neon;

enum { HP_MAX_KERNEL_TABLES = 3 };

/* Sets `tables` to those that this processor can run, from scalar to the fastest, and returns how
 * many there are. Any thread may call it. */
int hp_kernels_usable(const hp_kernels *tables[HP_MAX_KERNEL_TABLES]);

#endif
