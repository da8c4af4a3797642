#include "options/words.h"

#include <limits.h>
#include <string.h>

static const char *skip_space(const char *text)
{
    for (text += strspn(text, " \t\r\n"); strncmp(text, "\\\n", 2) == 0;)
        text += 2 + strspn(text + 2, " \t\r\n");
    return text;
}

/* Copies the word at `text` to `*to`, moves that past it, and returns the rest of the text. */
static const char *take_word(hp_parser *parser, const char *text, char **to)
{
    char quote = 0;
    for (; *text && (quote || !strchr(" \t\r\n", *text)); text++) {
        bool escapes =
            *text == '\\' && text[1] && quote != '\'' && (!quote || strchr("\"\\$`\n", text[1]));
        if (escapes && *++text == '\n')
            continue;
        if (!escapes && (quote ? *text == quote : *text == '\'' || *text == '"'))
            quote = (char)(quote ? 0 : *text);
        else
            *(*to)++ = *text;
    }
    *(*to)++ = '\0';
    if (quote)
        hp_refuse(parser, "a quote (%c) is never closed; add the second one", quote);
    return text;
}

hp_words hp_words_split(hp_parser *parser, const char *text)
{
    int64_t length = (int64_t)strlen(text);
    if (length >= INT_MAX)
        hp_refuse(parser, "the text is over the limit of 2 GB");
    char *letters = hp_parser_alloc(parser, length + 1, 1);
    const char **words = hp_parser_alloc(parser, length / 2 + 1, sizeof *words);
    int count = 0;
    for (text = skip_space(text); words && letters && *text; text = skip_space(text)) {
        words[count++] = letters;
        text = take_word(parser, text, &letters);
    }
    return (hp_words){words, parser->failed ? 0 : count};
}

hp_words hp_words_copy(hp_parser *parser, const char *const *words, size_t count)
{
    if (count >= INT_MAX)
        hp_refuse(parser, "the number of words is over the limit of 2^31");
    int64_t bytes = 0;
    for (size_t i = 0; i < count; i++)
        bytes += (int64_t)strlen(words[i]) + 1;
    char *letters = hp_parser_alloc(parser, bytes, 1);
    const char **copies = hp_parser_alloc(parser, (int64_t)count, sizeof *copies);
    if (!letters || !copies)
        return (hp_words){0};
    for (size_t i = 0; i < count; i++) {
        copies[i] = letters;
        letters = stpcpy(letters, words[i]) + 1;
    }
    return (hp_words){copies, (int)count};
}
