#include "cmd/inputs/parts.h"

#include <inttypes.h>

#include "cmd/memory.h"
#include "cmd/term/messages.h"
#include "codecs/table.h"
#include "core/path.h"

typedef struct {
    cli_input input;
    cli_part part;
} input_and_part;

static input_and_part *start_part(const cli_input *whole, const hp_codec *format, hp_source source,
                                  hp_arena *arena)
{
    input_and_part *both = cli_new(arena, 1, input_and_part);
    both->input = (cli_input){.path = whole->path, .part = &both->part};
    both->part = whole->part
                     ? *whole->part
                     : (cli_part){whole->name, .frame = CLI_UNNUMBERED, .item = CLI_UNNUMBERED};
    both->part.format = format;
    both->part.source = source;
    return both;
}

cli_input *cli_member_input(const cli_input *whole, const char *member, int64_t repeats,
                            const hp_codec *format, hp_source source, hp_arena *arena)
{
    input_and_part *both = start_part(whole, format, source, arena);
    const char *mark = repeats ? cli_text(arena, "//%" PRId64, repeats + 1) : "";
    both->input.name = cli_text(arena, "%s/%s%s", whole->name, member, mark);
    both->part.member = cli_text(arena, "%s", member);
    both->part.label = cli_text(arena, "%s: %s", cli_input_name(whole->path), member);
    return &both->input;
}

/* `kind` is "frame" or "item". The extension is the whole's, unless that is not the format's. */
static cli_input *name_by_number(input_and_part *both, const cli_input *whole, const char *kind,
                                 int64_t number, hp_arena *arena)
{
    const hp_codec *format = both->part.format;
    const char *name = whole->standard_input ? "stdin" : whole->name;
    const char *extension = hp_path_extension(name);
    both->input.name = cli_text(
        arena, "%.*s-%06" PRId64 "%s", (int)(extension - name), name, number,
        !format || hp_codec_of_extension(name) == format ? extension : format->extensions[0]);
    both->part.label =
        cli_text(arena, "%s: %s %" PRId64, cli_input_name(cli_input_label(whole)), kind, number);
    return &both->input;
}

cli_input *cli_frame_input(const cli_input *whole, int64_t number, const hp_codec *format,
                           hp_source source, hp_arena *arena)
{
    input_and_part *both = start_part(whole, format, source, arena);
    both->part.frame = number;
    return name_by_number(both, whole, "frame", number, arena);
}

cli_input *cli_item_input(const cli_input *whole, int64_t number, const hp_codec *format,
                          hp_arena *arena)
{
    input_and_part *both = start_part(whole, format, (hp_source){0}, arena);
    both->part.item = number;
    return name_by_number(both, whole, "item", number, arena);
}

bool cli_item_fail(hp_error *error, int64_t number)
{
    hp_error own = *error;
    return !own.file && hp_fail(error, "item %" PRId64 ": %.470s", number, own.text);
}
