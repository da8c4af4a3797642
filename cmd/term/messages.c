#include "cmd/term/messages.h"

#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cmd/term/streams.h"

enum { TEXT_BYTES = 2 * PATH_MAX + HP_MESSAGE_BYTES };

#define ERASE_LINE "\r\033[K"

bool cli_quiet;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* of standard error and the status */
static char status[CLI_STATUS_BYTES];
static atomic_bool status_shown;

/* `to` has room for four times the text. */
static void escape(char *to, const char *text)
{
    bool second_byte = false;
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        /* U+0080 to U+009F are controls too, and two bytes in UTF-8. */
        bool first_byte = at[0] == 0xc2 && at[1] >= 0x80 && at[1] < 0xa0;
        if (*at == '\n' || *at == '\r' || *at == '\t')
            to += snprintf(to, 5, "\\%c", *at == '\n' ? 'n' : *at == '\r' ? 'r' : 't');
        else if (*at < ' ' || *at == 0x7f || first_byte || second_byte)
            to += snprintf(to, 5, "\\x%02x", *at);
        else
            *to++ = (char)*at;
        second_byte = first_byte;
    }
    *to = '\0';
}

static void say(const char *format, va_list arguments) HP_PRINTF(1, 0);
static void say(const char *format, va_list arguments)
{
    char text[TEXT_BYTES], escaped[4 * TEXT_BYTES];
    vsnprintf(text, sizeof text, format, arguments);
    escape(escaped, text);
    pthread_mutex_lock(&lock);
    fprintf(cli_stderr, "%shalfpix: %s\n%s", status_shown ? ERASE_LINE : "", escaped, status);
    pthread_mutex_unlock(&lock);
}

void cli_print_line(const char *text)
{
    char escaped[4 * TEXT_BYTES];
    bool for_people = isatty(STDOUT_FILENO) && strlen(text) < TEXT_BYTES;
    if (for_people)
        escape(escaped, text);
    cli_printf("%s\n", for_people ? escaped : text);
}

bool cli_flush_output(void)
{
    int failure = cli_streams_flush();
    if (failure && failure != EPIPE)
        cli_say("standard output: cannot write it: %s", strerror(failure));
    return !failure;
}

void cli_show_status(const char *text)
{
    pthread_mutex_lock(&lock);
    snprintf(status, sizeof status, "%s", text);
    bool was_shown = atomic_exchange(&status_shown, *text != '\0');
    /* Erasing after the text, not before it, does not flicker. */
    if (*text || was_shown)
        fprintf(cli_stderr, "\r%s\033[K", status);
    pthread_mutex_unlock(&lock);
}

void cli_abandon_status(void)
{
    if (status_shown && write(STDERR_FILENO, ERASE_LINE, strlen(ERASE_LINE)) > 0)
        status_shown = false;
}

void cli_say(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say(format, arguments);
    va_end(arguments);
}

void cli_usage_error(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say(format, arguments);
    va_end(arguments);
    exit(CLI_USAGE);
}

const char *cli_input_name(const char *input)
{
    return strcmp(input, "-") == 0 ? "standard input" : *input ? input : "''";
}

const char *cli_output_name(const char *output)
{
    return strcmp(output, "-") == 0 ? "standard output" : output;
}

void cli_say_error(const char *input, const hp_error *error)
{
    if (error->file || input)
        cli_say("%s: %s", error->file ? error->file : cli_input_name(input), error->text);
    else
        cli_say("%s", error->text);
}

static void give_hint(hp_hint hint)
{
    static const char *const texts[HP_HINTS] = {
        [HP_HINT_MEAN_IN_LEVELS] = "the samples run from 0 to 1, but --mean looks meant for 0 to "
                                   "255; divide it and --std by 255, or add --unscaled",
        [HP_HINT_VALUE_IN_LEVELS] = "the samples run from 0 to 1, but --value looks meant for 0 to "
                                    "255; write it like 114/255, or add --unscaled",
        [HP_HINT_IGNORE_IN_LEVELS] = "the samples run from 0 to 1, but --ignore looks meant for 0 "
                                     "to 255; write it like 255/255, or add --unscaled",
        [HP_HINT_BACKGROUND_IN_LEVELS] =
            "the samples run from 0 to 1, but --background looks meant "
            "for 0 to 255; white is 1",
        [HP_HINT_CLIPPED_IMAGE] = "an image holds only 0 to 1, so normalized samples are clipped; "
                                  "write .npy to keep them",
    };
    static atomic_bool given[HP_HINTS];
    if (!cli_quiet && !atomic_exchange(&given[hint], true) && isatty(STDERR_FILENO))
        cli_say("hint: %s", texts[hint]);
}

void cli_warn(const char *input, const char *text)
{
    if (!cli_quiet)
        cli_say("warning: %s: %s", input ? cli_input_name(input) : "fill", text);
}

void cli_say_warnings(const char *input, const hp_warnings *warnings)
{
    for (hp_hint hint = 0; hint < HP_HINTS; hint++)
        if (warnings->hinted[hint])
            give_hint(hint);
    for (int i = 0; i < warnings->count; i++)
        cli_warn(input, warnings->text[i]);
}
