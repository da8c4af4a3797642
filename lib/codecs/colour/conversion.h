/* Converts the colours of rows, whatever their type and layout. */
#ifndef HP_CODECS_COLOUR_CONVERSION_H
#define HP_CODECS_COLOUR_CONVERSION_H

#include "codecs/colour/cms_guard.h"
#include "codecs/colour/formula.h"
#include "core/description.h"
#include "core/tensor.h"

typedef struct hp_conversion hp_conversion;
struct hp_conversion {
    hp_colour source; /* what the file states */
    /* The first 1, 3 or 4 channels are converted, and CMYK's four become three. The others, such as
     * alpha, keep their values. Levels come out filling their type. */
    int colours;
    int max_level;      /* of the input; 0 for floats */
    bool premultiplied; /* the colours are divided by the last channel first, and multiplied last */

    /* With neither of these, the colours are inks, which are mixed by a plain rule. */
    const hp_formula *formula;
    cmsHTRANSFORM transform; /* between two types of levels if both views have one, else fp32 */
    hp_cms_guard *guard;     /* which owns the transform */

    hp_palette *expanded; /* if not NULL, the reader's rows are indices that become these colours */
};

/* Fills `rows` of `out`, on any thread. The views may be one, if the channels stay as many. */
void hp_conversion_run(const hp_conversion *conversion, const hp_view *in, const hp_view *out,
                       hp_range rows);

#endif
