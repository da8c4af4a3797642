/* Takes the input as each kind of metadata, and as a TIFF whose pages are to be found. */
#include <stdlib.h>

#include "codecs/metadata/exif.h"
#include "codecs/tiff/module/tiff_map.h"
#include "codecs/tiff/module/tiff_stack.h"
#include "codecs/tiff/tiff_pages.h"
#include "tests/fuzz/harness.h"

/* Reads what the first page says of its stack and its map, and writes that again. */
static void carry_over(hp_tiff_file *file, int64_t pages, hp_writer *writer)
{
    hp_reader reader = {.arena = writer->arena, .warnings = writer->warnings};
    hp_tiff_native native = {.samples = 1, .all_metadata = true};
    hp_tiff_entry entries[2 * HP_TIFF_NATIVE_TAGS];
    hp_tiff_tags tags = {entries, 0};
    hp_error error;
    if (!hp_tiff_read_stack(&reader, &native, file, file->first, pages, &error) ||
        !hp_tiff_read_map(&reader, &native, file, file->first, &error))
        return;
    writer->description = reader.description;
    hp_tiff_add_map(&tags, writer, &native, true, &error);
    if (!hp_tiff_stack_pages(&native.stack))
        return;
    int64_t last = 0;
    for (int i = 0; i < HP_STACK_AXES; i++)
        last += (native.stack.size[i] - 1) * native.stack.stride[i];
    if (last != pages - 1)
        abort();
    hp_tiff_add_stack(&tags, writer, &native, &native.stack, 1, true, &error);
}

/* Every page that is counted must be one that can be reached. */
static void walk_pages(hp_bytes bytes, hp_writer *writer)
{
    hp_input input = {.fd = -1, .memory = bytes.data, .regular = true, .size = bytes.size};
    hp_tiff_file file;
    if (!hp_tiff_file_open(&file, &input, bytes.size))
        return;
    hp_tiff_survey survey = hp_tiff_survey_pages(&file, true);
    int64_t page = hp_tiff_next_page(&file, 0);
    for (int64_t i = 1; page > 0 && i < survey.count; i++)
        page = hp_tiff_next_page(&file, page);
    if (page == 0)
        abort();
    hp_bytes block;
    hp_error error;
    bool damaged;
    hp_exif_from_page(&file, file.first, &block, &damaged, writer->arena, &error);
    carry_over(&file, survey.count, writer);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size == 0)
        return -1;
    hp_bytes bytes = {data, (int64_t)size};
    hp_arena arena = {0};
    hp_warnings warnings = {0};
    hp_error error;
    int orientation;
    hp_writer writer = {
        .tensor.shape = {1, 1, 1, HP_MAX_SIDE, HP_MAX_SIDE},
        .description.metadata = {.exif = bytes, .xmp = bytes, .iptc = bytes, .text = bytes},
        .warnings = &warnings,
        .arena = &arena,
    };
    hp_exif_read(data, bytes.size, &orientation, &writer.description.metadata.resolution, &error);
    writer.applied_orientation = orientation;

    /* EXIF data that was written anew has no damage. */
    hp_metadata kept;
    hp_exif exif;
    if (hp_writer_metadata(&writer, &kept, &error) && kept.exif.data &&
        hp_exif_for_page(&exif, kept.exif, &arena, &error) && exif.damaged)
        abort();
    walk_pages(bytes, &writer);
    hp_arena_free(&arena);
    return 0;
}
