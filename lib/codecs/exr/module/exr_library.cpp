#include <IexBaseExc.h>
#include <ImfAttribute.h>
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
#include <cerrno>
#include <cmath>
#include <cstring>
#include <memory>
#include <string>
#include <vector>

#include "codecs/exceptions.h"

extern "C" {
#include "codecs/exr/module/exr_library.h"
}

/* From this version on, the library decodes through its C core, which prints unless told not to. */
#define HAS_CORE (OPENEXR_VERSION_MAJOR * 100 + OPENEXR_VERSION_MINOR >= 303)

namespace
{

/* The library registers its types with the first header, under a lock that a fork may copy. */
__attribute__((constructor)) void register_types()
{
    try {
        if (hp_ready_to_throw())
            Imf::staticInitialize();
    } catch (const std::bad_alloc &) { /* NOLINT(bugprone-empty-catch): it tries again later */
    }
}

/* The library reads a header byte by byte, so short reads go through a buffer. */
struct input_stream : Imf::IStream {
    hp_input *input;
    const hp_exr_file *file = nullptr; /* if it is set, its offsets replace the table */
    int64_t position = 0, buffer_at = 0, buffer_bytes = 0;
    char buffer[4096];
    bool ended = false, failed = false; /* what its reads have met */
    hp_error failure = {};

    explicit input_stream(hp_input *from) : IStream(""), input(from)
    {
    }

    int64_t fetch(char *to, int64_t bytes)
    {
        int64_t got = hp_input_read(input, position, to, bytes, &failure);
        failed |= got < 0;
        int64_t table_at = file ? file->layout.table_at : 0;
        int64_t end = file ? hp_min(position + got, table_at + 8 * file->picture.all_chunks) : 0;
        for (int64_t at = hp_max(position, table_at); at < end; at++) {
            int64_t index = (at - table_at) / 8;
            int64_t offset = index < file->chunks ? file->offsets[index] : file->layout.size;
            to[at - position] = static_cast<char>(offset >> (at - table_at) % 8 * 8);
        }
        return got;
    }

    bool read(char *to, int bytes) override
    {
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

/* Sets `error` for what the library has thrown. errno must have been cleared before. */
hp_exr_outcome explain(const std::exception &thrown, const input_stream &stream, hp_error *error)
{
    if (stream.failed) {
        *error = stream.failure;
        return HP_EXR_FAILED;
    }
    /* The library passes on only the text of what is thrown while it decodes, or not even that. */
    if (errno == ENOMEM || strstr(thrown.what(), std::bad_alloc().what())) {
        (void)hp_exr_out_of_memory(error);
        return HP_EXR_FAILED;
    }
    /* The cause follows a sentence that ends with the stream's empty name. */
    const char *cause = thrown.what();
    while (const char *name = strstr(cause, "\"\". "))
        cause = name + 4;
    char text[200] = "";
    for (size_t i = 0; i < sizeof text - 1 && cause[i] && strcmp(cause + i, ".") != 0; i++)
        text[i] = cause[i] >= ' ' && cause[i] <= '~' ? cause[i] : '?';
    hp_error_set(error, nullptr, "%s", text);
    return HP_EXR_DAMAGED;
}

int rows_per_chunk(Imf::Compression compression)
{
#if HAS_CORE
    return Imf::getCompressionNumScanlines(compression);
#else
    /* By none, RLE, ZIPS, ZIP, PIZ, PXR24, B44, B44A, DWAA and DWAB. */
    static const int rows[Imf::NUM_COMPRESSION_METHODS] = {1, 1, 1, 16, 32, 16, 32, 32, 32, 256};
    return rows[compression];
#endif
}

hp_exr_packing packing_of(Imf::Compression compression)
{
    switch (compression) {
    case Imf::NO_COMPRESSION:
        return HP_EXR_PLAIN;
    case Imf::RLE_COMPRESSION:
        return HP_EXR_RUNS;
    case Imf::ZIPS_COMPRESSION:
    case Imf::ZIP_COMPRESSION:
        return HP_EXR_ZIP;
    case Imf::DWAA_COMPRESSION:
    case Imf::DWAB_COMPRESSION:
        return HP_EXR_DWA;
    default:
        return HP_EXR_OTHER;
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

bool list_channels(const Imf::ChannelList &channels, hp_exr_channels *list, hp_arena *arena,
                   hp_error *error)
{
    for (auto i = channels.begin(); i != channels.end(); ++i)
        list->count++;
    if (!list->count)
        return hp_exr_corrupt(error, "it has no channels");
    hp_exr_channel *next = list->at =
        static_cast<hp_exr_channel *>(hp_arena_alloc(arena, list->count, sizeof *next, error));
    for (auto i = channels.begin(); next && i != channels.end(); ++i, next++) {
        Imf::PixelType type = i.channel().type;
        *next = {hp_arena_print(arena, error, "%s", i.name()),
                 type == Imf::HALF    ? HP_F16
                 : type == Imf::FLOAT ? HP_F32
                                      : HP_U32,
                 i.channel().xSampling};
        if (!next->name)
            return false;
    }
    return next;
}

bool describe_channels(const Imf::ChannelList &channels, hp_exr_picture *picture, hp_arena *arena,
                       hp_error *error)
{
    if (!list_channels(channels, &picture->stored, arena, error))
        return false;
    picture->luminance_chroma = is_luminance_chroma(channels);
    if (picture->luminance_chroma) {
        Imf::ChannelList decoded;
        for (const char *name : {"R", "G", "B", "A"})
            if (*name != 'A' || channels.findChannel(name))
                decoded.insert(name, Imf::Channel(Imf::HALF));
        return list_channels(decoded, &picture->channels, arena, error);
    }
    for (auto i = channels.begin(); i != channels.end(); ++i)
        if (i.channel().xSampling != 1 || i.channel().ySampling != 1)
            return hp_fail(error, "its channels differ in size, which halfpix does not read; "
                                  "save each as .npy with OpenEXR's Python module");
    picture->channels = picture->stored;
    return true;
}

bool is_deep(const Imf::Header &header)
{
    return header.hasType() && Imf::isDeepData(header.type());
}

bool is_tiled(const Imf::Header &header, int version)
{
    return Imf::isMultiPart(version) ? header.hasType() && Imf::isTiled(header.type())
                                     : Imf::isTiled(version);
}

/* The chunks of all levels, each of which is half as wide or as high as another, or both. */
int64_t count_chunks(const hp_exr_picture *picture, const Imf::TileDescription &tiles)
{
    int64_t count = 0, up = tiles.roundingMode == Imf::ROUND_UP;
    for (int64_t width = picture->width, height = picture->height;;) {
        count += hp_div_up(width, picture->chunk_width) * hp_div_up(height, picture->chunk_height);
        if (tiles.mode == Imf::ONE_LEVEL || width * height == 1 || count > INT32_MAX)
            return count;
        bool next_row = tiles.mode == Imf::RIPMAP_LEVELS && width == 1;
        width = next_row ? picture->width : hp_max((width + up) / 2, 1);
        if (next_row || tiles.mode == Imf::MIPMAP_LEVELS)
            height = hp_max((height + up) / 2, 1);
    }
}

bool describe_part(const Imf::Header &header, int version, hp_exr_picture *picture, hp_arena *arena,
                   hp_error *error)
{
    if (is_deep(header))
        return hp_fail(error, "it is a deep OpenEXR image, with many samples in a pixel; "
                              "flatten it, as oiiotool --flatten does");
    /* The library checks little of the header of a type that it does not know. */
    if (header.hasType() && !Imf::isImage(header.type()))
        return hp_exr_corrupt(error, "its type is neither scan lines nor tiles");
    Imf::Compression compression = header.compression();
    if (compression >= Imf::NUM_COMPRESSION_METHODS)
        return hp_fail(error, "its compression is unknown to the OpenEXR library that is "
                              "installed; save it with ZIP compression, which loses nothing");
    picture->tiled = is_tiled(header, version);
    header.sanityCheck(picture->tiled, Imf::isMultiPart(version));
    Imf::TileDescription tiles = picture->tiled ? header.tileDescription() : Imf::TileDescription();
    const Imath::Box2i &window = header.dataWindow();
    picture->left = window.min.x;
    picture->top = window.min.y;
    picture->width = window.max.x - picture->left + 1;
    picture->height = window.max.y - picture->top + 1;
    picture->chunk_width = picture->tiled ? tiles.xSize : picture->width;
    picture->chunk_height = picture->tiled ? tiles.ySize : rows_per_chunk(compression);
    picture->has_levels = tiles.mode != Imf::ONE_LEVEL;
    picture->packing = packing_of(compression);
    picture->all_chunks = count_chunks(picture, tiles);
    return describe_channels(header.channels(), picture, arena, error);
}

std::string read_name(input_stream &stream)
{
    std::string name;
    for (char letter; stream.read(&letter, 1) && letter;)
        name += letter;
    return name;
}

/* The library ignores the stated size of a value whose type it knows. If that is wrong, it takes
 * other bytes for the next attribute's size, and allocates up to 2 GiB. */
void check_attributes(input_stream &stream, int version)
{
    uint64_t start = stream.tellg();
    while (!read_name(stream).empty()) {
        std::string type = read_name(stream);
        uint32_t bytes;
        stream.read(reinterpret_cast<char *>(&bytes), sizeof bytes);
        uint64_t end = stream.tellg() + bytes;
        if (Imf::Attribute::knownType(type.c_str())) {
            std::unique_ptr<Imf::Attribute> value(Imf::Attribute::newAttribute(type.c_str()));
            value->readValueFrom(stream, static_cast<int>(bytes), version);
            if (stream.tellg() != end)
                throw Iex::InputExc("an attribute has the wrong size");
        }
        stream.seekg(end);
    }
    stream.seekg(start);
}

bool describe(input_stream &stream, int parts, hp_exr_picture *picture, hp_arena *arena,
              hp_error *error)
{
    int version;
    stream.seekg(4);
    stream.read(reinterpret_cast<char *>(&version), sizeof version);
    picture->place_numbers = static_cast<uint8_t *>(hp_arena_alloc(arena, parts + 1, 1, error));
    for (int part = 0; picture->place_numbers && part < hp_max(parts, 1); part++) {
        Imf::Header header;
        check_attributes(stream, version);
        header.readFrom(stream, version);
        if (part == 0 && !describe_part(header, version, picture, arena, error))
            return false;
        if (part > 0 && header.hasChunkCount())
            picture->all_chunks += hp_max(header.chunkCount(), 0);
        picture->place_numbers[part] = is_deep(header) ? 0 : is_tiled(header, version) ? 4 : 1;
    }
    return picture->place_numbers;
}

Imf::FrameBuffer frame_of(const hp_exr_picture *picture, const Imath::Box2i &box, uint8_t *samples)
{
    size_t width = box.max.x - box.min.x + 1, row_bytes = 0;
    for (int c = 0; c < picture->channels.count; c++)
        row_bytes += width * hp_type_bytes(picture->channels.at[c].type);
    Imf::FrameBuffer frame;
    for (int c = 0; c < picture->channels.count; c++) {
        hp_type type = picture->channels.at[c].type;
        Imf::PixelType stored = type == HP_F16   ? Imf::HALF
                                : type == HP_F32 ? Imf::FLOAT
                                                 : Imf::UINT;
        frame.insert(picture->channels.at[c].name,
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

    explicit hp_exr_decoder(const hp_exr_file *from) : stream(from->input)
    {
        stream.file = from;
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
#if HAS_CORE
            Imf::ContextInitializer quiet;
            quiet.setInputStream(&stream)
                .setErrorHandler([](exr_const_context_t, exr_result_t, const char *) {})
                .setAllocationFunctions([](size_t bytes) { return calloc(1, bytes); }, free);
            file = std::make_unique<Imf::MultiPartInputFile>("", quiet, 0);
#else
            file = std::make_unique<Imf::MultiPartInputFile>(stream, 0);
#endif
        }
    }

    void decode_to_rgba(const hp_exr_picture *picture, const Imath::Box2i &box, uint8_t *samples)
    {
        half Imf::Rgba::*const by_name[] = {&Imf::Rgba::a, &Imf::Rgba::b, &Imf::Rgba::g,
                                            &Imf::Rgba::r};
        half *to = reinterpret_cast<half *>(samples);
        for (int y = box.min.y; y <= box.max.y; y++) {
            rgba_file->readPixels(y);
            for (int c = 4 - picture->channels.count; c < 4; c++)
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

bool hp_exr_describe(hp_input *input, const hp_exr_layout *layout, hp_exr_picture *picture,
                     hp_arena *arena, hp_error *error)
{
    *picture = {};
    if (!hp_ready_to_throw())
        return hp_exr_out_of_memory(error);
    errno = 0;
    input_stream stream(input);
    try {
        return describe(stream, layout->parts, picture, arena, error);
    } catch (const std::exception &thrown) {
        if (explain(thrown, stream, error) == HP_EXR_FAILED)
            return false;
        hp_error cause = *error;
        return stream.ended ? hp_input_truncated(error) : hp_exr_corrupt(error, cause.text);
    }
}

hp_exr_outcome hp_exr_decode(hp_exr_decoder **decoder, const hp_exr_file *file, hp_exr_chunk chunk,
                             uint8_t *samples, hp_error *error)
{
    if (!*decoder)
        *decoder = new (std::nothrow) hp_exr_decoder(file);
    hp_exr_decoder *own = *decoder;
    if (!own || !hp_ready_to_throw()) {
        (void)hp_exr_out_of_memory(error);
        return HP_EXR_FAILED;
    }
    errno = 0;
    try {
        if (!own->file && !own->rgba_file)
            own->open(&file->picture);
        own->decode(&file->picture, chunk, samples);
        return HP_EXR_DECODED;
    } catch (const std::exception &thrown) {
        hp_exr_outcome outcome = explain(thrown, own->stream, error);
        /* It would take the chunk that has failed for one that it has decoded. */
        delete own;
        *decoder = nullptr;
        return outcome;
    }
}

void hp_exr_decoder_close(hp_exr_decoder *decoder)
{
    delete decoder;
}
