#include "plan/palette.h"

#include <math.h>
#include <string.h>

#include "core/sizes.h"

int hp_palette_entry(hp_palette *palette, const double *colour, int count, float white)
{
    int channels = palette->alpha_entries ? 4 : 3;
    if (count > 1 && count != channels)
        return -1;
    uint8_t wanted[4] = {[3] = UINT8_MAX};
    for (int c = 0; c < channels; c++) {
        float value = count ? (float)colour[count > 1 ? c : 0] : 0;
        wanted[c] = (uint8_t)rintf(fminf(fmaxf(value, 0), white) * (UINT8_MAX / white));
    }
    for (int i = 0; i < palette->entries; i++)
        if (memcmp(palette->rgb[i], wanted, 3) == 0 &&
            (i < palette->alpha_entries ? palette->alpha[i] : UINT8_MAX) == wanted[3])
            return i;
    if (palette->entries == HP_COUNT(palette->rgb))
        return -1;
    int added = palette->entries++;
    memcpy(palette->rgb[added], wanted, 3);
    for (int *next = &palette->alpha_entries; wanted[3] < UINT8_MAX && *next <= added; ++*next)
        palette->alpha[*next] = *next == added ? wanted[3] : UINT8_MAX;
    return added;
}
