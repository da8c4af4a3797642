#include "cmd/suggest.h"

#include <ctype.h>
#include <string.h>

#include "core/sizes.h"

enum { LONGEST = 32 };

/* Levenshtein's, blind to letter case, and with two swapped neighbours as one edit. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length)
{
    int64_t cost[LONGEST + 1][LONGEST + 1];
    for (size_t i = 0; i <= a_length; i++) {
        for (size_t j = 0; j <= b_length; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = (int64_t)(i + j);
                continue;
            }
            cost[i][j] = hp_min(cost[i - 1][j - 1] + (tolower((unsigned char)a[i - 1]) != b[j - 1]),
                                hp_min(cost[i - 1][j], cost[i][j - 1]) + 1);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                cost[i][j] = hp_min(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    }
    return (size_t)cost[a_length][b_length];
}

void cli_guess_try(cli_guess *guess, const char *candidate)
{
    if (guess->length > LONGEST)
        return;
    size_t length = strnlen(candidate, LONGEST);
    bool abbreviates = guess->length >= 2 && strncmp(guess->word, candidate, guess->length) == 0;
    size_t distance =
        abbreviates ? 0 : edit_distance(guess->word, guess->length, candidate, length);
    if (distance <= (length > 4 ? 2 : 1) && (!guess->best || distance < guess->distance)) {
        guess->best = candidate;
        guess->distance = distance;
    }
}
