#include "cmd/suggest.h"

#include <ctype.h>
#include <string.h>

#include "core/sizes.h"

enum { LONGEST = 32 };

/* Levenshtein's, blind to letter case. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length)
{
    int64_t row[LONGEST + 1];
    for (size_t j = 0; j <= b_length; j++)
        row[j] = (int64_t)j;
    for (size_t i = 0; i < a_length; i++) {
        int64_t diagonal = row[0]++;
        for (size_t j = 1; j <= b_length; j++) {
            int64_t changed = diagonal + (tolower((unsigned char)a[i]) != b[j - 1]);
            diagonal = row[j];
            row[j] = hp_min(changed, hp_min(row[j], row[j - 1]) + 1);
        }
    }
    return (size_t)row[b_length];
}

void cli_guess_try(cli_guess *guess, const char *candidate)
{
    size_t length = strnlen(candidate, LONGEST);
    bool abbreviates = guess->length >= 2 && strncmp(guess->word, candidate, guess->length) == 0;
    size_t distance =
        abbreviates ? 0 : edit_distance(guess->word, guess->length, candidate, length);
    if (distance <= (length > 4 ? 2 : 1) && (!guess->best || distance < guess->distance)) {
        guess->best = candidate;
        guess->distance = distance;
    }
}
