#include <IexBaseExc.h>
#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfIO.h>
#include <ImfInputPart.h>
#include <ImfMultiPartInputFile.h>
#include <ImfPartType.h>
#include <ImfRgbaFile.h>
#include <ImfTiledInputPart.h>
#include <ImfVersion.h>
#include <cmath>
#include <cstring>
#include <memory>
#include <vector>

extern "C" {
#include "codecs/exr/exr_layout.h"
#include "codecs/exr/module/exr_library.h"
}

namespace
{

/* The library reads a header byte by byte, so short reads go through a buffer. */
struct input_stream : Imf::IStream {
    hp_input *input;
    int64_t position = 0, buffer_at = 0, buffer_bytes = 0;
    char buffer[4096];
    bool touched = false, ended = false, failed = false; /* what its reads have met */
    hp_error failure = {};

    explicit input_stream(hp_input *from) : IStream(""), input(from)
    {
    }

    int64_t fetch(char *to, int64_t bytes)
    {
        int64_t got = hp_input_read(input, position, to, bytes, &failure);
        failed |= got < 0;
        return got;
    }

    bool read(char *to, int bytes) override
    {
        touched = true;
        bool whole;
        if (bytes > static_cast<int>(sizeof buffer)) {
            whole = fetch(to, bytes) == bytes;
        } else {
            if (position < buffer_at || position + bytes > buffer_at + buffer_bytes) {
                buffer_at = position;
                buffer_bytes = fetch(buffer, sizeof buffer);
            }
            whole = bytes >= 0 && position + bytes <= buffer_at + buffer_bytes;
            if (whole && bytes)
                memcpy(to, buffer + (position - buffer_at), bytes);
        }
        ended = !whole;
        if (ended)
            throw Iex::InputExc("Early end of file.");
        position += bytes;
        return true;
    }

    uint64_t tellg() override
    {
        return position;
    }

    void seekg(uint64_t to) override
    {
        position = static_cast<int64_t>(std::min<uint64_t>(to, HP_TOO_LARGE));
    }
};

/* Sets `error` for what the library has thrown, and returns false. */
bool explain(const std::exception &thrown, const input_stream &stream, hp_error *error)
{
    if (stream.failed) {
        *error = stream.failure;
        return false;
    }
    /* The library passes on only the text of what is thrown while it decodes. */
    if (strstr(thrown.what(), std::bad_alloc().what()))
        return hp_fail_memory(error, "out of memory decoding the OpenEXR file");
    if (stream.ended)
        return hp_input_truncated(error);
    /* The cause follows a sentence that ends with the stream's empty name. */
    const char *cause = thrown.what();
    while (const char *name = strstr(cause, "\"\". "))
        cause = name + 4;
    char text[200] = "";
    for (size_t i = 0; i < sizeof text - 1 && cause[i] && strcmp(cause + i, ".") != 0; i++)
        text[i] = cause[i] >= ' ' && cause[i] <= '~' ? cause[i] : '?';
    return hp_exr_corrupt(error, text);
}

int rows_per_chunk(Imf::Compression compression)
{
    switch (compression) {
    case Imf::NO_COMPRESSION:
    case Imf::RLE_COMPRESSION:
    case Imf::ZIPS_COMPRESSION:
        return 1;
    case Imf::ZIP_COMPRESSION:
    case Imf::PXR24_COMPRESSION:
        return 16;
    case Imf::PIZ_COMPRESSION:
    case Imf::B44_COMPRESSION:
    case Imf::B44A_COMPRESSION:
    case Imf::DWAA_COMPRESSION:
        return 32;
    default: /* DWAB's, and a multiple of every other */
        return 256;
    }
}

/* The library makes R, G and B of these three channels, and passes A on. */
bool is_luminance_chroma(const Imf::ChannelList &channels)
{
    int count = 0;
    for (auto i = channels.begin(); i != channels.end(); ++i) {
        std::string name = i.name();
        int sampling = name == "RY" || name == "BY" ? 2 : name == "Y" || name == "A" ? 1 : 0;
        if (i.channel().xSampling != sampling || i.channel().ySampling != sampling)
            return false;
        count += name != "A";
    }
    return count == 3;
}

bool list_channels(Imf::ChannelList channels, hp_exr_picture *picture, hp_arena *arena,
                   hp_error *error)
{
    picture->luminance_chroma = is_luminance_chroma(channels);
    if (picture->luminance_chroma) {
        bool alpha = channels.findChannel("A");
        channels = Imf::ChannelList();
        for (const char *name : {"R", "G", "B"})
            channels.insert(name, Imf::Channel(Imf::HALF));
        if (alpha)
            channels.insert("A", Imf::Channel(Imf::HALF));
    }
    for (auto i = channels.begin(); i != channels.end(); ++i)
        picture->channel_count++;
    if (!picture->channel_count)
        return hp_exr_corrupt(error, "it has no channels");
    hp_exr_channel *next = picture->channels = static_cast<hp_exr_channel *>(
        hp_arena_alloc(arena, picture->channel_count, sizeof *next, error));
    if (!next)
        return false;
    for (auto i = channels.begin(); i != channels.end(); ++i, next++) {
        const Imf::Channel &channel = i.channel();
        if (channel.xSampling != 1 || channel.ySampling != 1)
            return hp_fail(error, "its channels differ in size, which halfpix does not read; "
                                  "save each as .npy with OpenEXR's Python module");
        next->type = channel.type == Imf::HALF    ? HP_F16
                     : channel.type == Imf::FLOAT ? HP_F32
                                                  : HP_U32;
        next->name = hp_arena_print(arena, error, "%s", i.name());
        if (!next->name)
            return false;
    }
    return true;
}

bool describe(input_stream &stream, hp_exr_picture *picture, hp_arena *arena, hp_error *error)
{
    int version;
    stream.seekg(4);
    stream.read(reinterpret_cast<char *>(&version), sizeof version);
    Imf::Header header;
    header.readFrom(stream, version);
    if (header.hasType() && Imf::isDeepData(header.type()))
        return hp_fail(error, "it is a deep OpenEXR image, with many samples in a pixel; "
                              "flatten it, as oiiotool --flatten does");
    Imf::Compression compression = header.compression();
    if (compression >= Imf::NUM_COMPRESSION_METHODS)
        return hp_fail(error, "its compression is unknown to the OpenEXR library that is "
                              "installed; save it with ZIP compression, which loses nothing");
    picture->tiled = Imf::isMultiPart(version) ? header.hasType() && Imf::isTiled(header.type())
                                               : Imf::isTiled(version);
    header.sanityCheck(picture->tiled, Imf::isMultiPart(version));
    const Imath::Box2i &window = header.dataWindow();
    picture->left = window.min.x;
    picture->top = window.min.y;
    picture->width = window.max.x - picture->left + 1;
    picture->height = window.max.y - picture->top + 1;
    picture->chunk_width = picture->tiled ? header.tileDescription().xSize : picture->width;
    picture->chunk_height =
        picture->tiled ? header.tileDescription().ySize : rows_per_chunk(compression);
    picture->uncompressed = compression == Imf::NO_COMPRESSION;
    picture->deflated = compression == Imf::ZIP_COMPRESSION || compression == Imf::ZIPS_COMPRESSION;
    return list_channels(header.channels(), picture, arena, error);
}

Imf::FrameBuffer frame_of(const hp_exr_picture *picture, const Imath::Box2i &box, uint8_t *samples)
{
    size_t width = box.max.x - box.min.x + 1, row_bytes = 0;
    for (int c = 0; c < picture->channel_count; c++)
        row_bytes += width * hp_type_bytes(picture->channels[c].type);
    Imf::FrameBuffer frame;
    for (int c = 0; c < picture->channel_count; c++) {
        hp_type type = picture->channels[c].type;
        Imf::PixelType stored = type == HP_F16   ? Imf::HALF
                                : type == HP_F32 ? Imf::FLOAT
                                                 : Imf::UINT;
        frame.insert(picture->channels[c].name,
                     Imf::Slice::Make(stored, samples, box, hp_type_bytes(type), row_bytes));
        samples += width * hp_type_bytes(type);
    }
    return frame;
}

} // namespace

struct hp_exr_decoder {
    input_stream stream;
    std::unique_ptr<Imf::MultiPartInputFile> file;
    std::unique_ptr<Imf::RgbaInputFile> rgba_file;
    std::vector<Imf::Rgba> rgba_row;

    explicit hp_exr_decoder(hp_input *input) : stream(input)
    {
    }

    /* The library gets no threads of its own: ours call it. */
    void open(const hp_exr_picture *picture)
    {
        stream.seekg(0);
        if (picture->luminance_chroma) {
            rgba_row.resize(picture->width);
            rgba_file = std::make_unique<Imf::RgbaInputFile>(stream, 0);
            rgba_file->setFrameBuffer(rgba_row.data() - picture->left, 1, 0);
        } else {
            file = std::make_unique<Imf::MultiPartInputFile>(stream, 0);
        }
    }

    void decode_to_rgba(const hp_exr_picture *picture, const Imath::Box2i &box, uint8_t *samples)
    {
        half Imf::Rgba::*const by_name[] = {&Imf::Rgba::a, &Imf::Rgba::b, &Imf::Rgba::g,
                                            &Imf::Rgba::r};
        half *to = reinterpret_cast<half *>(samples);
        for (int y = box.min.y; y <= box.max.y; y++) {
            rgba_file->readPixels(y);
            for (int c = 4 - picture->channel_count; c < 4; c++)
                for (const Imf::Rgba &pixel : rgba_row)
                    *to++ = pixel.*by_name[c];
        }
    }

    void decode(const hp_exr_picture *picture, hp_exr_chunk chunk, uint8_t *samples)
    {
        Imath::V2i corner(picture->left + chunk.x, picture->top + chunk.y);
        Imath::Box2i box(corner, corner + Imath::V2i(chunk.width - 1, chunk.height - 1));
        if (picture->luminance_chroma) {
            decode_to_rgba(picture, box, samples);
        } else if (picture->tiled) {
            Imf::TiledInputPart part(*file, 0);
            part.setFrameBuffer(frame_of(picture, box, samples));
            part.readTile(chunk.x / picture->chunk_width, chunk.y / picture->chunk_height, 0, 0);
        } else {
            Imf::InputPart part(*file, 0);
            part.setFrameBuffer(frame_of(picture, box, samples));
            part.readPixels(box.min.y, box.max.y);
        }
    }
};

bool hp_exr_describe(hp_input *input, hp_exr_picture *picture, hp_arena *arena, hp_error *error)
{
    *picture = {};
    input_stream stream(input);
    try {
        return describe(stream, picture, arena, error);
    } catch (const std::exception &thrown) {
        return explain(thrown, stream, error);
    }
}

hp_exr_outcome hp_exr_decode(hp_exr_decoder **decoder, hp_input *input,
                             const hp_exr_picture *picture, hp_exr_chunk chunk, uint8_t *samples,
                             hp_error *error)
{
    hp_exr_decoder *own = *decoder ? *decoder : new (std::nothrow) hp_exr_decoder(input);
    if (!own) {
        (void)hp_fail_memory(error, "out of memory decoding the OpenEXR file");
        return HP_EXR_FAILED;
    }
    *decoder = own;
    input_stream &stream = own->stream;
    try {
        if (!own->file && !own->rgba_file)
            own->open(picture);
        stream.touched = stream.ended = false;
        own->decode(picture, chunk, samples);
        return HP_EXR_DECODED;
    } catch (const std::exception &thrown) {
        explain(thrown, stream, error);
        /* Where its table has no offset for a chunk, the library gives up without reading. */
        bool missing = (stream.ended || !stream.touched) && !stream.failed && !error->out_of_memory;
        return missing ? HP_EXR_MISSING : HP_EXR_FAILED;
    }
}

void hp_exr_decoder_close(hp_exr_decoder *decoder)
{
    delete decoder;
}
