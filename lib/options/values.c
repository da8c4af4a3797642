#include "options/values.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "options/suggest.h"

void hp_arg_refuse(const hp_arg *arg, const char *why, ...)
{
    if (arg->parser->failed) /* and so the option may be missing */
        return;
    char text[HP_MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, why);
    vsnprintf(text, sizeof text, why, arguments);
    va_end(arguments);
    hp_refuse(arg->parser, "--%s '%.200s': %s", arg->option->name, arg->text, text);
}

void hp_arg_unused(const hp_arg *arg, const char *when)
{
    if (arg->text)
        hp_refuse(arg->parser, "--%s has no effect %s; leave it out", arg->option->name, when);
}

int hp_arg_one_of(const hp_arg *args, int count, const char *verb)
{
    int given = -1;
    for (int i = 0; i < count; i++) {
        if (args[i].text && given >= 0)
            hp_refuse(args->parser, "%s takes --%s or --%s, not both", verb,
                      args[given].option->name, args[i].option->name);
        given = args[i].text ? i : given;
    }
    if (given >= 0)
        return given;
    hp_list names = {0};
    for (int i = 0; i < count; i++)
        hp_list_add(&names, "--", args[i].option->name);
    hp_refuse(args->parser, "%s needs %s; see 'halfpix help %s'", verb, names.text, verb);
    return 0;
}

const char *hp_arg_file(const hp_arg *arg)
{
    if (arg->text && !*arg->text)
        hp_arg_refuse(arg, "expected %s", arg->option->value);
    return arg->text;
}

int hp_arg_choice(const hp_arg *arg, int absent)
{
    if (!arg->text)
        return absent;
    const char *const *choices = arg->option->choices;
    for (int i = 0; choices[i]; i++)
        if (strcmp(arg->text, choices[i]) == 0)
            return i;
    hp_list names = {0};
    for (int i = 0; choices[i]; i++)
        hp_list_add(&names, "", choices[i]);
    hp_arg_refuse(arg, "choose %s", names.text);
    return absent;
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

int hp_arg_wholes(const hp_arg *arg, int64_t low, int64_t high, int64_t *numbers, int most)
{
    const char *text = arg->text;
    if (!text)
        return 0;
    int count = 0;
    bool ok;
    do
        ok = count < most && take_whole(&text, low, high, &numbers[count++]);
    while (ok && take_separator(&text, ','));
    if (ok && !*text)
        return count;
    char range[80];
    int length = snprintf(range, sizeof range, "from %" PRId64, low);
    snprintf(range + length, sizeof range - length, high >= HP_MAX_WHOLE ? " up" : " to %" PRId64,
             high);
    if (most == 1)
        hp_arg_refuse(arg, "expected a whole number %s", range);
    else
        hp_arg_refuse(arg, "expected %s, in whole numbers %s", arg->option->value, range);
    return 0;
}

int64_t hp_arg_whole(const hp_arg *arg, int64_t low, int64_t high, int64_t absent)
{
    int64_t number;
    return hp_arg_wholes(arg, low, high, &number, 1) ? number : absent;
}

void hp_arg_size(const hp_arg *arg, hp_size_form form, int64_t *sides)
{
    bool open = form == HP_SIDES_OPEN, ok = true;
    const char *text = arg->text;
    if (!text)
        return;
    int count = 0, given = 0;
    for (bool more = true; ok && more; count++) {
        bool left_out = tolower((unsigned char)*text) == 'x' || !*text;
        ok = count < 2 + open && (left_out || take_whole(&text, 1, HP_MAX_WHOLE, &sides[count]));
        given += !left_out;
        more = tolower((unsigned char)*text) == 'x';
        text += more;
    }
    if (ok && !*text && count == 1 && given == 1) {
        const char *side = arg->text;
        if (open)
            hp_arg_refuse(arg, "write %sx%s for that size, %sx for that width, or --short %s", side,
                          side, side, side);
        else
            hp_arg_refuse(arg, "give both sides, as in %sx%s", side, side);
    }
    if (!ok || *text || given == 0 || (given < count && !(open && count == 2)))
        hp_arg_refuse(arg, "expected a size such as 640x480%s, with sides of at least 1",
                      open ? ", 640x, x480 or 64x64x32" : "");
}

/* strtod also reads blanks, hexadecimal and NaNs with a payload. */
static bool only_decimal(const char *text, size_t length)
{
    while (length > 0 && !strchr(" \t\n\v\f\rxX(", text[length - 1]))
        length--;
    return length == 0;
}

/* Parsing runs in the C locale, so strtod reads a point. */
static bool take_decimal(const char **text, double *number, bool *in_range)
{
    char *end;
    errno = 0;
    *number = strtod(*text, &end);
    *in_range &= errno == 0 || isfinite(*number); /* too small is not out of range, but 0 */
    size_t length = end - *text;
    bool ok = length > 0 && only_decimal(*text, length);
    *text = end;
    return ok;
}

static bool take_real(const char **text, hp_real_kind kind, double *number, bool *in_range)
{
    double divisor = 1;
    if (!take_decimal(text, number, in_range))
        return false;
    bool finite = isfinite(*number);
    if (**text == '/' && (++*text, !take_decimal(text, &divisor, in_range)))
        return false;
    *number /= divisor;
    *in_range &=
        isfinite(divisor) && (!finite || isfinite(kind == HP_STORED ? *number : (float)*number));
    return true;
}

bool hp_looks_real(const char *text)
{
    double number;
    bool in_range = true;
    return take_real(&text, HP_ANY_REAL, &number, &in_range) && !*text;
}

/* Without `rows`, there is only one. */
static hp_values read_reals(const hp_arg *arg, hp_real_kind kind, int *rows)
{
    if (!arg->text)
        return (hp_values){0};
    const char *text = arg->text;
    int64_t most = (int64_t)strlen(text) / 2 + 1;
    double *numbers = hp_parser_alloc(arg->parser, most, sizeof *numbers);
    long double *wholes =
        kind != HP_FINITE ? hp_parser_alloc(arg->parser, most, sizeof *wholes) : NULL;
    if (!numbers || arg->parser->failed)
        return (hp_values){0};
    int count = 0, row_count = 0, columns = 0;
    bool ok, in_range = true;
    do {
        int first = count;
        do {
            char *end = NULL;
            long double whole = wholes ? strtold(text, &end) : 0;
            ok = take_real(&text, kind, &numbers[count], &in_range);
            if (wholes) /* strtold stops short in a fraction */
                wholes[count] = end == text ? whole : numbers[count];
            in_range &= kind != HP_FINITE || isfinite(numbers[count]);
            count++;
        } while (ok && take_separator(&text, ','));
        if (ok && row_count++ && count - first != columns)
            hp_arg_refuse(arg, "its rows differ in length");
        columns = count - first;
    } while (ok && rows && take_separator(&text, ';'));
    if (!ok || *text)
        hp_arg_refuse(arg, "expected %s, in numbers such as 0.5 or 114/255", arg->option->value);
    if (!in_range)
        hp_arg_refuse(arg, "out of range; numbers must be finite in %s",
                      kind == HP_STORED ? "fp64" : "fp32");
    if (rows)
        *rows = row_count;
    return arg->parser->failed ? (hp_values){0} : (hp_values){numbers, count, wholes};
}

hp_values hp_arg_reals(const hp_arg *arg, hp_real_kind kind)
{
    return read_reals(arg, kind, NULL);
}

hp_values hp_arg_matrix(const hp_arg *arg, int *rows)
{
    return read_reals(arg, HP_FINITE, rows);
}

void hp_arg_exact_reals(const hp_arg *arg, hp_real_kind kind, double *numbers, int count)
{
    hp_values values = hp_arg_reals(arg, kind);
    if (values.count != count)
        hp_arg_refuse(arg, "expected %d number%s, not %d", count, count == 1 ? "" : "s",
                      values.count);
    for (int i = 0; i < count; i++)
        numbers[i] = i < values.count ? values.at[i] : 0;
}
