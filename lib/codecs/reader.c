#include "codecs/reader.h"

bool hp_reader_set_image(hp_reader *reader, int64_t width, int64_t height, int channels,
                         hp_type type, hp_error *error)
{
    reader->tensor = (hp_tensor){{1, channels, 1, height, width}, type, channels > 1};
    reader->ordered = true;
    reader->description.stored_type = type;
    return hp_shape_check(&reader->tensor.shape, reader->options.max_pixels, "input", error);
}

bool hp_reader_check_claim(const hp_reader *reader, hp_error *error)
{
    int64_t lower = reader->options.max_claimed_pixels;
    return !lower || hp_shape_check(&reader->tensor.shape, lower, "input", error);
}

bool hp_reader_set_volume(hp_reader *reader, int64_t depth, hp_error *error)
{
    reader->volume = true;
    reader->tensor.shape.d = depth;
    return hp_shape_check(&reader->tensor.shape, reader->options.max_pixels, "input", error);
}

bool hp_reader_accept_cut(hp_reader *reader, const char *cause, hp_error *error)
{
    if (!reader->options.allow_truncated)
        return hp_fail(
            error, "%s; copy or download it again, or add --allow-truncated to read what is there",
            cause);
    hp_warn(reader->warnings, HP_TRUNCATED "; any pixels that are missing are filled in");
    return true;
}

bool hp_reader_accept_damage(hp_reader *reader, const char *cause, hp_error *error)
{
    if (!reader->options.allow_truncated)
        return hp_fail(error,
                       "the file is damaged: %s; copy or download it again, or add "
                       "--allow-truncated to read it as it is",
                       cause);
    hp_warn(reader->warnings, "the file is damaged: %s; some pixels are wrong", cause);
    return true;
}

void hp_reader_warn_of_more_pictures(hp_reader *reader)
{
    reader->extras = "another picture";
    reader->unread_pictures = true;
    hp_warn(reader->warnings, "another picture follows the first, and is not read; %s",
            reader->format->measure ? "--frames reads them all" : "give each a file of its own");
}

void hp_reader_report(const hp_reader *reader, hp_warnings *warnings)
{
    if (reader->report)
        reader->report(reader, warnings);
}

static bool is_padding(uint8_t byte)
{
    return byte == 0 || byte == UINT8_MAX || byte == ' ' || (byte >= '\t' && byte <= '\r');
}

bool hp_reader_find_trailer(hp_reader *reader, int64_t end, const char *declared, hp_error *error)
{
    uint8_t bytes[4096];
    for (int64_t got; reader->options.find_extras; end += got) {
        if ((got = hp_input_read(&reader->input, end, bytes, sizeof bytes, error)) <= 0)
            return got == 0;
        for (int64_t i = 0; i < got; i++)
            if (!is_padding(bytes[i])) {
                reader->extras =
                    declared ? declared
                             : "the data after its picture, such as a video or another picture";
                return true;
            }
    }
    return true;
}

uint8_t *hp_reader_load(hp_reader *reader, int64_t offset, int64_t bytes, hp_error *error)
{
    uint8_t *data = hp_arena_alloc(reader->arena, bytes + 1, 1, error);
    return data && hp_input_read_all(&reader->input, offset, data, bytes, error) ? data : NULL;
}
