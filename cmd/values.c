#include "cmd/values.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cmd/memory.h"
#include "cmd/suggest.h"
#include "cmd/term/messages.h"

void cli_bad_value(const cli_arg *arg, const char *why, ...)
{
    char text[HP_MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, why);
    vsnprintf(text, sizeof text, why, arguments);
    va_end(arguments);
    cli_usage_error("--%s '%.200s': %s", arg->option->name, arg->text, text);
}

void cli_reject(const cli_arg *arg, const char *when)
{
    if (arg->text)
        cli_usage_error("--%s has no effect %s; leave it out", arg->option->name, when);
}

int cli_one_of(const cli_arg *args, int count, const char *verb)
{
    cli_list names = {0};
    int given = -1;
    for (int i = 0; i < count; i++) {
        if (args[i].text && given >= 0)
            cli_usage_error("%s takes --%s or --%s, not both", verb, args[given].option->name,
                            args[i].option->name);
        given = args[i].text ? i : given;
        cli_list_add(&names, "--", args[i].option->name);
    }
    if (given < 0)
        cli_usage_error("%s needs %s; see 'halfpix help %s'", verb, names.text, verb);
    return given;
}

const char *cli_file(const cli_arg *arg)
{
    if (!*arg->text)
        cli_bad_value(arg, "expected %s", arg->option->value);
    return arg->text;
}

int cli_choice(const cli_arg *arg, int absent)
{
    if (!arg->text)
        return absent;
    cli_list names = {0};
    const char *const *choices = arg->option->choices;
    for (int i = 0; choices[i]; i++) {
        if (strcmp(arg->text, choices[i]) == 0)
            return i;
        cli_list_add(&names, "", choices[i]);
    }
    cli_bad_value(arg, "choose %s", names.text);
}

/* The take_ functions read at *text, and move it on if they succeed. */

static bool take_whole(const char **text, int64_t low, int64_t high, int64_t *number)
{
    if (!isdigit((unsigned char)(*text)[**text == '-' || **text == '+']))
        return false;
    char *end;
    errno = 0;
    *number = strtoll(*text, &end, 10);
    *text = end;
    return errno == 0 && *number >= low && *number <= high;
}

/* Lists are often typed with a blank after each separator. */
static bool take_separator(const char **text, char separator)
{
    const char *at = *text + strspn(*text, " ");
    if (*at != separator)
        return false;
    *text = at + 1 + strspn(at + 1, " ");
    return true;
}

int cli_wholes(const cli_arg *arg, int64_t low, int64_t high, int64_t *numbers, int most)
{
    const char *text = arg->text;
    int count = 0;
    bool ok;
    do
        ok = count < most && take_whole(&text, low, high, &numbers[count++]);
    while (ok && take_separator(&text, ','));
    if (ok && !*text)
        return count;
    char range[80];
    int length = snprintf(range, sizeof range, "from %" PRId64, low);
    snprintf(range + length, sizeof range - length, high >= CLI_MAX_WHOLE ? " up" : " to %" PRId64,
             high);
    if (most == 1)
        cli_bad_value(arg, "expected a whole number %s", range);
    cli_bad_value(arg, "expected %s, in whole numbers %s", arg->option->value, range);
}

int64_t cli_whole(const cli_arg *arg, int64_t low, int64_t high, int64_t absent)
{
    int64_t number = absent;
    if (arg->text)
        cli_wholes(arg, low, high, &number, 1);
    return number;
}

void cli_size(const cli_arg *arg, cli_size_form form, int64_t *sides)
{
    bool open = form == CLI_SIZE_OPEN, ok = true;
    const char *text = arg->text;
    int count = 0, given = 0;
    for (bool more = true; ok && more; count++) {
        bool left_out = tolower((unsigned char)*text) == 'x' || !*text;
        ok = count < 2 + open && (left_out || take_whole(&text, 1, CLI_MAX_WHOLE, &sides[count]));
        given += !left_out;
        more = tolower((unsigned char)*text) == 'x';
        text += more;
    }
    if (ok && !*text && count == 1 && given == 1) {
        const char *side = arg->text;
        if (open)
            cli_bad_value(arg, "write %sx%s for that size, %sx for that width, or --short %s", side,
                          side, side, side);
        cli_bad_value(arg, "give both sides, as in %sx%s", side, side);
    }
    if (!ok || *text || given == 0 || (given < count && !(open && count == 2)))
        cli_bad_value(arg, "expected a size such as 640x480%s, with sides of at least 1",
                      open ? ", 640x, x480 or 64x64x32" : "");
}

/* The locale is never set, so strtod reads a point. It would also read blanks and hexadecimal. */
static bool take_decimal(const char **text, double *number, bool *in_range)
{
    char *end;
    errno = 0;
    *number = strtod(*text, &end);
    *in_range &= errno == 0 || isfinite(*number); /* too small is not out of range, but 0 */
    size_t length = end - *text;
    bool ok = length > 0 && strcspn(*text, " \t\n\v\f\rxX(") >= length;
    *text = end;
    return ok;
}

static bool take_real(const char **text, cli_real_kind kind, double *number, bool *in_range)
{
    double divisor = 1;
    if (!take_decimal(text, number, in_range))
        return false;
    bool finite = isfinite(*number);
    if (**text == '/' && (++*text, !take_decimal(text, &divisor, in_range)))
        return false;
    *number /= divisor;
    *in_range &=
        isfinite(divisor) && (!finite || isfinite(kind == CLI_STORED ? *number : (float)*number));
    return true;
}

bool cli_looks_real(const char *text)
{
    double number;
    bool in_range = true;
    return take_real(&text, CLI_ANY_REAL, &number, &in_range) && !*text;
}

/* Without `rows`, there is only one. */
static hp_values read_reals(const cli_arg *arg, cli_real_kind kind, int *rows)
{
    if (!arg->text)
        return (hp_values){0};
    const char *text = arg->text;
    double *numbers = cli_alloc((int64_t)strlen(text) / 2 + 1, sizeof *numbers);
    long double *wholes = cli_alloc((int64_t)strlen(text) / 2 + 1, sizeof *wholes);
    int count = 0, row_count = 0, columns = 0;
    bool ok, in_range = true;
    do {
        int first = count;
        do {
            char *end;
            wholes[count] = strtold(text, &end);
            ok = take_real(&text, kind, &numbers[count], &in_range);
            if (end != text) /* a fraction */
                wholes[count] = numbers[count];
            in_range &= kind != CLI_FINITE || isfinite(numbers[count]);
            count++;
        } while (ok && take_separator(&text, ','));
        if (ok && row_count++ && count - first != columns)
            cli_bad_value(arg, "its rows differ in length");
        columns = count - first;
    } while (ok && rows && take_separator(&text, ';'));
    if (!ok || *text)
        cli_bad_value(arg, "expected %s, in numbers such as 0.5 or 114/255", arg->option->value);
    if (!in_range)
        cli_bad_value(arg, "out of range; numbers must be finite in %s",
                      kind == CLI_STORED ? "fp64" : "fp32");
    if (rows)
        *rows = row_count;
    return (hp_values){numbers, count, wholes};
}

hp_values cli_reals(const cli_arg *arg, cli_real_kind kind)
{
    return read_reals(arg, kind, NULL);
}

hp_values cli_matrix(const cli_arg *arg, int *rows)
{
    return read_reals(arg, CLI_FINITE, rows);
}

void cli_exact_reals(const cli_arg *arg, cli_real_kind kind, double *numbers, int count)
{
    hp_values values = cli_reals(arg, kind);
    if (values.count != count)
        cli_bad_value(arg, "expected %d number%s, not %d", count, count == 1 ? "" : "s",
                      values.count);
    for (int i = 0; i < count; i++)
        numbers[i] = values.at[i];
}
