#include "codecs/table.h"
#include "codecs/tiff/tiff_pages.h"

/* Whether a directory is all there, and so is the last of its strips or tiles. */
static bool is_whole_page(hp_tiff_file *file, int64_t directory)
{
    int64_t count = hp_tiff_count_entries(file, directory), offset = -1, bytes = -1;
    for (int64_t i = 0; i < count; i++) {
        hp_tiff_entry entry;
        if (!hp_tiff_entry_at(file, directory, i, &entry))
            return false;
        if (entry.tag == HP_TAG_STRIP_OFFSETS || entry.tag == HP_TAG_TILE_OFFSETS)
            offset = hp_tiff_number(file, &entry, entry.count - 1);
        if (entry.tag == HP_TAG_STRIP_BYTES || entry.tag == HP_TAG_TILE_BYTES)
            bytes = hp_tiff_number(file, &entry, entry.count - 1);
    }
    return offset > 0 && bytes > 0 && offset + bytes <= file->size;
}

static bool is_whole(hp_input *input)
{
    hp_tiff_file file;
    if (!hp_tiff_file_open(&file, input, input->size))
        return false;
    for (int64_t directory = file.first; is_whole_page(&file, directory);) {
        int64_t next = hp_tiff_next_directory(&file, directory);
        if (next <= directory) /* the last, or one that might lead in a circle */
            return next >= 0;
        directory = next;
    }
    return false;
}

static int64_t find_page(hp_input *input, int64_t after, hp_error *error)
{
    hp_tiff_file file;
    int64_t size = hp_input_size(input, INT64_MAX, error);
    if (size < 0)
        return -1;
    int64_t page = hp_tiff_file_open(&file, input, size) ? hp_tiff_next_page(&file, after) : -1;
    if (file.unreadable)
        *error = file.cause;
    else if (page < 0)
        hp_error_set(error, NULL, "the TIFF is truncated or corrupt; copy or export it again");
    return file.unreadable ? -1 : page;
}

const hp_codec hp_tiff_codec = {
    .name = "tiff",
    .title = "TIFF",
    .extensions = {".tif", ".tiff"},
    .signatures = {HP_SIGNATURE(0, "II*\0"), HP_SIGNATURE(0, "MM\0*"), HP_SIGNATURE(0, "II+\0"),
                   HP_SIGNATURE(0, "MM\0+")},
    .image = true,
    .types = HP_ALL_TYPES & ~HP_BIT(HP_BF16),
    .volumes = true,
    .carries = HP_CARRIES_PALETTE | HP_CARRIES_PROFILE | HP_CARRIES_GRAY_PROFILE |
               HP_CARRIES_RESOLUTION | HP_CARRIES_BANDS | HP_CARRIES_HOLE | HP_CARRIES_MAP |
               HP_CARRIES_PAGES,
    .takes = HP_TAKES_COMPRESSION | HP_TAKES_METADATA,
    .is_whole = is_whole,
    .find_page = find_page,
    .module = "tiff",
};
