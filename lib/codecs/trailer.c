#include "codecs/trailer.h"

#include "codecs/table.h"

static bool is_padding(uint8_t byte)
{
    return byte == 0 || byte == UINT8_MAX || byte == ' ' || (byte >= '\t' && byte <= '\r');
}

bool hp_trailer_find(hp_reader *reader, int64_t end, const char *declared, hp_error *error)
{
    uint8_t bytes[4096];
    for (int64_t got; reader->options.find_extras; end += got) {
        if ((got = hp_input_read(&reader->input, end, bytes, sizeof bytes, error)) <= 0)
            return got == 0;
        for (int64_t i = 0; i < got; i++)
            if (!is_padding(bytes[i])) {
                bool picture = hp_codec_starts_picture(bytes, hp_min(got, HP_SIGNATURE_BYTES));
                reader->extras = declared  ? declared
                                 : picture ? "another picture"
                                           : "the data after its picture, such as a video";
                return true;
            }
    }
    return true;
}
