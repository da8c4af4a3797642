#include "cmd/term/shell.h"

#include <string.h>

#include "cmd/memory.h"

const char *cli_shell_word(const char *text)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./+,:@=";
    if (*text && !text[strspn(text, plain)])
        return text;
    char *word = cli_keep_text("'%*s", 4 * (int)strlen(text) + 1, ""), *end = word + 1;
    for (; *text; text++)
        end = *text == '\'' ? stpcpy(end, "'\\''") : mempcpy(end, text, 1);
    stpcpy(end, "'");
    return word;
}
