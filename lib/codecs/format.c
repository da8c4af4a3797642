#include "codecs/format.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "core/path.h"

const char *hp_format_name(hp_format format)
{
    static const char *const names[] = {"png", "jpeg", "npy", "raw", "flo"};
    return names[format];
}

/* The usual ones come first, in the order of hp_format. */
static const struct {
    const char *text;
    hp_format format;
} extensions[] = {
    {".png", HP_FORMAT_PNG},   {".jpg", HP_FORMAT_JPEG},  {".npy", HP_FORMAT_NPY},
    {".bin", HP_FORMAT_RAW},   {".jpeg", HP_FORMAT_JPEG}, {".jpe", HP_FORMAT_JPEG},
    {".jfif", HP_FORMAT_JPEG}, {".raw", HP_FORMAT_RAW},
};

const char *hp_format_extension(hp_format format)
{
    return extensions[format].text;
}

hp_format hp_format_of_path(const char *path)
{
    for (int i = 0; i < HP_COUNT(extensions); i++)
        if (strcasecmp(hp_path_extension(path), extensions[i].text) == 0)
            return extensions[i].format;
    return HP_FORMAT_NONE;
}

#define CONVERT ", which halfpix does not read; convert it to PNG or JPEG"
#define MAGIC(offset, text) offset, sizeof(text) - 1, text

static const struct {
    int offset, bytes;
    const char *magic;
    hp_format format;
    const char *instead; /* what it is, if it cannot be read */
} signatures[] = {
    {MAGIC(0, "\x89PNG\r\n\x1a\n"), HP_FORMAT_PNG, NULL},
    {MAGIC(0, "\xff\xd8\xff"), HP_FORMAT_JPEG, NULL},
    {MAGIC(0, "\x93NUMPY"), HP_FORMAT_NPY, NULL},
    {MAGIC(0, "PIEH"), HP_FORMAT_FLO, NULL},
    {MAGIC(1, "PNG"), HP_FORMAT_NONE,
     "a damaged PNG, perhaps sent as text; copy it again as binary"},
    {MAGIC(0, "GIF8"), HP_FORMAT_NONE, "a GIF" CONVERT},
    {MAGIC(8, "WEBP"), HP_FORMAT_NONE, "a WebP" CONVERT},
    {MAGIC(0, "II*\0"), HP_FORMAT_NONE, "a TIFF" CONVERT},
    {MAGIC(0, "MM\0*"), HP_FORMAT_NONE, "a TIFF" CONVERT},
    {MAGIC(0, "II+\0"), HP_FORMAT_NONE, "a BigTIFF" CONVERT},
    {MAGIC(0, "MM\0+"), HP_FORMAT_NONE, "a BigTIFF" CONVERT},
    {MAGIC(4, "ftypavi"), HP_FORMAT_NONE, "an AVIF" CONVERT},
    {MAGIC(4, "ftyphe"), HP_FORMAT_NONE, "a HEIC" CONVERT},
    {MAGIC(4, "ftypmif"), HP_FORMAT_NONE, "a HEIC or HEIF" CONVERT},
    {MAGIC(4, "ftypmsf"), HP_FORMAT_NONE, "a HEIC or HEIF" CONVERT},
    {MAGIC(4, "ftyp"), HP_FORMAT_NONE, "an MP4 or QuickTime video; export its frames as PNG"},
    {MAGIC(0, "BM"), HP_FORMAT_NONE, "a BMP" CONVERT},
    {MAGIC(0, "\xff\x0a"), HP_FORMAT_NONE, "a JPEG XL" CONVERT},
    {MAGIC(4, "JXL "), HP_FORMAT_NONE, "a JPEG XL" CONVERT},
    {MAGIC(4, "jP  "), HP_FORMAT_NONE, "a JPEG 2000" CONVERT},
    {MAGIC(0, "v/1\x01"), HP_FORMAT_NONE, "an OpenEXR" CONVERT},
    {MAGIC(0, "8BPS"), HP_FORMAT_NONE, "a Photoshop file" CONVERT},
    {MAGIC(0, "%PDF"), HP_FORMAT_NONE, "a PDF" CONVERT},
    {MAGIC(0, "P5"), HP_FORMAT_NONE, "a PGM" CONVERT},
    {MAGIC(0, "P6"), HP_FORMAT_NONE, "a PPM" CONVERT},
    {MAGIC(0, "PK\3\4"), HP_FORMAT_NONE,
     "a ZIP archive, such as .npz or .pt; unzip a .npz, or save each array with numpy.save"},
    {MAGIC(0, "\x1f\x8b"), HP_FORMAT_NONE, "compressed by gzip; pipe it through zcat"},
    {MAGIC(0, "version https://"), HP_FORMAT_NONE, "a Git LFS pointer; run git lfs pull"},
    {MAGIC(0, "\0\5\x16\7"), HP_FORMAT_NONE, "macOS metadata (AppleDouble), not the image itself"},
};

static bool format_of_head(const uint8_t *head, int64_t bytes, hp_format *format, hp_error *error)
{
    if (bytes == 0)
        return hp_fail(error, "the file is empty");
    for (int i = 0; i < HP_COUNT(signatures); i++) {
        const char *instead = signatures[i].instead;
        if (!instead && bytes < signatures[i].bytes && !memcmp(head, signatures[i].magic, bytes))
            return hp_input_truncated(error);
        if (bytes < signatures[i].offset + signatures[i].bytes ||
            memcmp(head + signatures[i].offset, signatures[i].magic, signatures[i].bytes) != 0)
            continue;
        *format = signatures[i].format;
        return !instead || hp_fail(error, "the file is %s", instead);
    }
    int64_t first = 0;
    while (first < bytes - 1 && isspace(head[first]))
        first++;
    if (head[first] == '<')
        return hp_fail(error,
                       "the file is HTML, SVG or other markup; check that it downloaded right");
    return hp_fail(error, "the file is no PNG, JPEG or .npy; convert it to one of those");
}

bool hp_format_starts_image(const uint8_t *head, int64_t bytes)
{
    hp_format format;
    hp_error ignored;
    return format_of_head(head, bytes, &format, &ignored) && hp_format_is_image(format);
}

bool hp_format_of_input(hp_input *input, hp_format *format, hp_error *error)
{
    uint8_t head[HP_SIGNATURE_BYTES];
    int64_t bytes = hp_input_read(input, 0, head, sizeof head, error);
    return bytes >= 0 && format_of_head(head, bytes, format, error);
}
