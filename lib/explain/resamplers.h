/* The resizing functions of the usual libraries. */
#ifndef HP_EXPLAIN_RESAMPLERS_H
#define HP_EXPLAIN_RESAMPLERS_H

#include <stdbool.h>

typedef struct {
    const char *library, *call; /* the call up to its size */
    bool height_first;          /* in that size */
    bool in_floats;             /* its result is floats, whose last bits are its own */
} hp_resize_function;

typedef struct {
    const hp_resize_function *function;
    const char *arguments; /* those that follow the size */
    const char *words;     /* what follows the size in a resize step that does the same */
    bool shifts; /* it moves the picture by up to half a pixel, which misleads a ranking */
} hp_resampler;

/* Where two give the same result, the earlier is the likelier. */
enum { HP_RESAMPLERS = 19 };
extern const hp_resampler hp_resamplers[HP_RESAMPLERS];

#endif
