#include "cmd/term/shell.h"

#include <string.h>

#include "cmd/memory.h"

char *cli_shell_word(const char *text)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./+,:@=";
    const char *mark = !*text || text[strspn(text, plain)] ? "'" : "";
    char *word = cli_reallocate(NULL, (int64_t)strlen(text) + 1, 4);
    char *end = stpcpy(word, mark);
    for (; *text; text++)
        end = *text == '\'' ? stpcpy(end, "'\\''") : mempcpy(end, text, 1);
    stpcpy(end, mark);
    return word;
}
