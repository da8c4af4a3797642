#include "cmd/batch/manifest_recognize.h"

#include <string.h>

#include "cmd/batch/lines.h"
#include "cmd/batch/records.h"

/* Whether the text agrees with how halfpix starts a line, for as far as it goes. */
static bool starts_like_line(const char *text)
{
    static const char start[] = "{\"version\":1,\"name\":\"";
    return strncmp(text, start, hp_min((int64_t)strlen(text), sizeof start - 1)) == 0;
}

/* Zeros stand for any stretch of a manifest, so what follows them is the end of a line. */
static bool could_be_zeroed_lines(const cli_lines *lines)
{
    const char *rest = lines->after_zeros;
    return starts_like_line(lines->text) &&
           (lines->ended ? *rest && rest[strlen(rest) - 1] == '}' : !*rest);
}

static bool is_line(const cli_lines *lines)
{
    json_error_t problem;
    json_t *line = json_loads(lines->text, 0, &problem);
    bool is = line ? cli_line_is_of_manifest(line) : !lines->ended && starts_like_line(lines->text);
    json_decref(line);
    return is;
}

bool cli_manifest_recognize(const char *path, bool resuming)
{
    cli_lines lines;
    hp_error unused;
    /* One that cannot be opened will fail, with the cause, when it is opened for writing. */
    if (!cli_lines_open(&lines, path, false, &unused))
        return true;
    lines.allows_zeros = resuming;
    bool ok;
    while ((ok = cli_lines_next(&lines, &unused)) && lines.text && lines.after_zeros &&
           could_be_zeroed_lines(&lines))
        continue;
    ok = ok && (!lines.text || (!lines.after_zeros && is_line(&lines)));
    cli_lines_close(&lines);
    return ok;
}
