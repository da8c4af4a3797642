/* The dict that an image processor returns: its keys, and how it joins a list of pictures. */
#ifndef HP_MODELS_KEYS_H
#define HP_MODELS_KEYS_H

#include "core/types.h"

/* What a key holds. The names in `quotes` are fields of hp_pieces and hp_piece. The order
 * matters, since code finds a value's group by comparing it. */
typedef enum {
    /* Once for the whole list */
    HP_KEY_EMPTY, /* no values */
    HP_KEY_ONE_CROP,
    HP_KEY_TASK, /* OneFormer's default, as text */
    /* For each picture */
    HP_KEY_ONE,
    HP_KEY_NUMBER,      /* `number` */
    HP_KEY_ITEMS,       /* how many items it has, without those of zeros */
    HP_KEY_EXTRA_ITEMS, /* one less */
    HP_KEY_ROWS,        /* of `grid` */
    HP_KEY_COLUMNS,
    HP_KEY_GRID,       /* its rows and columns */
    HP_KEY_FRAME_GRID, /* 1, and then those */
    HP_KEY_INPUT_SIZE, /* the height and width */
    HP_KEY_SIZE,       /* those of `size` */
    HP_KEY_TILE_MASK,  /* of `least_items`: 1 for each item that it has, and always for the first */
    /* For each item */
    HP_KEY_CELL,      /* the height and width of `cell` */
    HP_KEY_PRESENT,   /* 1, or 0 for one of zeros */
    HP_KEY_ROW_MASK,  /* of `rows`: 1 for each patch of `cell` */
    HP_KEY_POSITIONS, /* of `rows`: x and y of each such patch, and then -1 */
    HP_KEY_MASK,      /* as large as the pixels: 1 where they are `used` */
    HP_KEY_CELL_MASK, /* the same of the size of `cell`, but all 1 for an item of zeros */
} hp_key_value;

typedef enum { HP_AS_TENSOR, HP_AS_LIST, HP_AS_TEXT } hp_key_form;

typedef struct {
    const char *name; /* NULL after the last */
    hp_key_value value;
    hp_type type;
    enum { HP_ALWAYS, HP_IF_PADDED, HP_IF_GRID_ASKED } when; /* do_pad; return_row_col_info */
    hp_key_form form;
} hp_key;

/* The axes that come before an item's own. A *group* is an inner list of a list of lists, or else
 * the whole list. Shorter groups and pictures are filled up with items of zeros. */
typedef enum {
    HP_JOIN_ITEMS,          /* all items; a row of patches is one if the class has `patches` */
    HP_JOIN_PICTURES,       /* pictures, and the items of each */
    HP_JOIN_GROUPS,         /* groups, and the items of each */
    HP_JOIN_GROUP_PICTURES, /* groups, the pictures of each, and the items of each */
} hp_join;

enum { HP_MAX_KEYS = 5 };

typedef struct {
    hp_key keys[HP_MAX_KEYS + 1]; /* besides the pixels */
    hp_join join;
    const char *pixels; /* their key; NULL stands for pixel_values */
    bool lone_pictures; /* a group of several pictures is treated in a way that is not reproduced */
} hp_dict;

#endif
