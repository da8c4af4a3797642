#include "cmd/manifest/recognize.h"

#include <string.h>

#include "cmd/files/text_reader.h"
#include "cmd/manifest/line.h"

/* Whether the text agrees with how halfpix starts a line, for as far as it goes. */
static bool starts_like_line(const char *text)
{
    static const char start[] = "{\"version\":1,\"name\":\"";
    return strncmp(text, start, hp_min((int64_t)strlen(text), sizeof start - 1)) == 0;
}

/* Zeros stand for any stretch of a manifest, so what follows them is the end of a line. */
static bool could_be_zeroed_lines(const cli_text_reader *reader)
{
    const char *rest = reader->after_zeros;
    return starts_like_line(reader->text) &&
           (reader->ended ? *rest && rest[strlen(rest) - 1] == '}' : !*rest);
}

static bool is_line(const cli_text_reader *reader)
{
    json_error_t problem;
    json_t *line = json_loads(reader->text, 0, &problem);
    bool is = line ? cli_manifest_line_has_required_keys(line)
                   : !reader->ended && starts_like_line(reader->text);
    json_decref(line);
    return is;
}

bool cli_manifest_recognize(const char *path, bool resuming)
{
    cli_text_reader reader;
    hp_error unused;
    /* One that cannot be opened will fail, with the cause, when it is opened for writing. */
    if (!cli_text_reader_open(&reader, (hp_source){.path = path}, false, &unused))
        return true;
    reader.allows_zeros = resuming;
    bool ok;
    while ((ok = cli_text_reader_next(&reader, &unused)) && reader.text && reader.after_zeros &&
           could_be_zeroed_lines(&reader))
        continue;
    ok = ok && (!reader.text || (!reader.after_zeros && is_line(&reader)));
    cli_text_reader_close(&reader);
    return ok;
}
