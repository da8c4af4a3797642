/* Takes the input as each kind of metadata, and as a TIFF whose pages are to be found. */
#include <stdlib.h>

#include "codecs/metadata/exif.h"
#include "codecs/tiff/tiff_pages.h"
#include "tests/fuzz/harness.h"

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
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes)
{
    if (bytes == 0)
        return -1;
    hp_bytes input = {data, (int64_t)bytes};
    hp_arena arena = {0};
    hp_warnings warnings = {0};
    hp_error error;
    int orientation;
    hp_writer writer = {
        .tensor.shape = {1, 1, 1, HP_MAX_SIDE, HP_MAX_SIDE},
        .description.metadata = {.exif = input, .xmp = input, .iptc = input, .text = input},
        .warnings = &warnings,
        .arena = &arena,
    };
    hp_exif_read(data, input.size, &orientation, &writer.description.metadata.resolution);
    writer.applied_orientation = orientation;

    /* EXIF data that was written anew has no damage. */
    hp_metadata kept;
    hp_exif exif;
    if (hp_writer_metadata(&writer, &kept, &error) && kept.exif.data &&
        hp_exif_for_page(&exif, kept.exif, &arena, &error) && exif.damaged)
        abort();
    walk_pages(input, &writer);
    hp_arena_free(&arena);
    return 0;
}
