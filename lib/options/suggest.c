#include "options/suggest.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "core/sizes.h"

enum { LONGEST = 32 };

void hp_list_add(hp_list *list, const char *prefix, const char *word)
{
    static const char last[] = " or ", other[] = ", ";
    char *text = list->text;
    if (strlen(text) + strlen(prefix) + strlen(word) + sizeof last > sizeof list->text)
        return;
    if (list->last_joint) {
        char *joint = text + list->last_joint, *rest = joint + strlen(last);
        memmove(mempcpy(joint, other, strlen(other)), rest, strlen(rest) + 1);
    }
    size_t length = list->last_joint = strlen(text);
    snprintf(text + length, sizeof list->text - length, "%s%s%s", length ? last : "", prefix, word);
}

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

static size_t distance_to(const hp_guess *guess, const char *candidate)
{
    size_t length = strnlen(candidate, LONGEST);
    if (guess->length >= 2 && strncmp(guess->word, candidate, guess->length) == 0)
        return 0;
    /* Other tools' names are often ours and a word more, as in padding_mode. */
    if (guess->length > length && strncmp(guess->word, candidate, length) == 0 &&
        strchr("-_", guess->word[length]))
        return 2;
    size_t edits = guess->length > LONGEST
                       ? SIZE_MAX
                       : edit_distance(guess->word, guess->length, candidate, length);
    return edits <= (length > 4 ? 2 : 1) ? edits : SIZE_MAX;
}

bool hp_guess_try(hp_guess *guess, const char *candidate)
{
    if (strlen(candidate) == guess->length && strncmp(guess->word, candidate, guess->length) == 0)
        return true;
    const char *dashes = guess->dashes ? guess->dashes : "";
    hp_list_add(&guess->all, dashes, candidate);
    size_t distance = distance_to(guess, candidate);
    if (!*guess->nearest.text || distance < guess->distance) {
        guess->nearest = (hp_list){0};
        guess->distance = distance;
    }
    if (distance == guess->distance && distance != SIZE_MAX)
        hp_list_add(&guess->nearest, dashes, candidate);
    return false;
}

void hp_guess_refuse(const hp_guess *guess, const char *kind, hp_parser *parser)
{
    if (*guess->nearest.text)
        hp_refuse(parser, "unknown %s '%.200s'; did you mean %s?", kind, guess->word,
                  guess->nearest.text);
    else
        hp_refuse(parser, "unknown %s '%.200s'; choose %s", kind, guess->word, guess->all.text);
}
