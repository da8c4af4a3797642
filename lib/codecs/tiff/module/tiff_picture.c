#include "codecs/tiff/module/tiff_picture.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "codecs/tiff/module/tiff_metadata.h"
#include "codecs/tiff/tiff_directory.h"

typedef enum { FOUND, NO_MORE, BROKEN } search;

static bool is_page(TIFF *tiff)
{
    return !(hp_tiff_long(tiff, TIFFTAG_SUBFILETYPE, 0) & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK));
}

static search next_page(hp_tiff_handle *handle)
{
    do {
        if (TIFFLastDirectory(handle->tiff))
            return NO_MORE;
        hp_tiff_begin(handle);
        if (!TIFFReadDirectory(handle->tiff) || hp_tiff_is_hindered(handle))
            return BROKEN;
    } while (!is_page(handle->tiff));
    return FOUND;
}

/* These are TIFFs whose first picture is only a preview. */
static bool is_camera_raw(hp_tiff_handle *handle)
{
    uint8_t *version;
    uint16_t count;
    uint64_t *offsets;
    char head[12];
    hp_error unused;
    return TIFFGetField(handle->tiff, TIFFTAG_DNGVERSION, &version) ||
           (!is_page(handle->tiff) &&
            TIFFGetField(handle->tiff, TIFFTAG_SUBIFD, &count, &offsets)) ||
           (hp_input_read_all(handle->input, 0, head, sizeof head, &unused) &&
            memcmp(head + 4, "\x10\0\0\0CR\2\0", 8) == 0);
}

/* A file of nothing but smaller copies gives its first. */
static bool go_to_first_page(hp_tiff_handle *handle, hp_error *error)
{
    if (is_camera_raw(handle))
        return hp_fail(error, "it is a camera's raw file, which halfpix does not read; develop it "
                              "to a 16-bit TIFF, as dcraw_emu -6 -T does");
    uint64_t first = TIFFCurrentDirOffset(handle->tiff);
    search found = is_page(handle->tiff) ? FOUND : next_page(handle);
    return found == FOUND ||
           (found == NO_MORE ? hp_tiff_go_to(handle, first, error) : hp_tiff_fail(handle, error));
}

/* Past 4 GB, ImageJ writes only a stack's first directory, whose description counts the rest. */
static int64_t pages_claimed(TIFF *tiff)
{
    const char *text, *key = "\nimages=";
    if (!TIFFGetField(tiff, TIFFTAG_IMAGEDESCRIPTION, &text) || strncmp(text, "ImageJ=", 7) != 0)
        return 1;
    text = strstr(text, key);
    return text ? strtoll(text + strlen(key), NULL, 10) : 1;
}

static bool same_palette(const hp_tiff_picture *picture, TIFF *tiff, const uint16_t *first)
{
    uint16_t *map[3];
    size_t entries = (size_t)1 << picture->pixels.bits;
    bool same = TIFFGetField(tiff, TIFFTAG_COLORMAP, &map[0], &map[1], &map[2]);
    for (size_t c = 0; same && c < 3; c++)
        same = memcmp(map[c], first + c * entries, entries * sizeof *first) == 0;
    return same;
}

/* Sets `copy` to the three tables of a palette that the picture's colours come from, or NULL. */
static bool copy_palette(const hp_tiff_picture *picture, TIFF *tiff, uint16_t **copy,
                         hp_arena *arena, hp_error *error)
{
    uint16_t *map[3];
    *copy = NULL;
    if (!picture->pixels.colours ||
        !TIFFGetField(tiff, TIFFTAG_COLORMAP, &map[0], &map[1], &map[2]))
        return true;
    int64_t entries = INT64_C(1) << picture->pixels.bits;
    *copy = hp_arena_alloc(arena, 3 * entries, sizeof **copy, error);
    for (int c = 0; *copy && c < 3; c++)
        memcpy(*copy + c * entries, map[c], entries * sizeof **copy);
    return *copy != NULL;
}

static bool add_slices(hp_tiff_picture *picture, hp_tiff_handle *handle, hp_reader *reader,
                       int64_t room, bool *cut, hp_error *error)
{
    int64_t depth = 1, claimed = pages_claimed(handle->tiff);
    uint16_t *palette;
    if (!copy_palette(picture, handle->tiff, &palette, reader->arena, error) ||
        !hp_reader_set_volume(reader, depth, error))
        return false;
    search found = next_page(handle);
    for (hp_tiff_page *last = picture->pages; found == FOUND; last = last->next) {
        hp_tiff_pixels pixels;
        *cut |= handle->trouble.ran_out;
        if (!hp_tiff_pixels_describe(&pixels, handle->tiff, error) ||
            !hp_reader_set_volume(reader, ++depth, error))
            return false;
        if (!hp_tiff_pixels_match(&pixels, &picture->pixels) ||
            (palette && !same_palette(picture, handle->tiff, palette)))
            return hp_fail(error,
                           "its page %" PRId64 " differs from the first in size, type or colours, "
                           "so they are no volume; leave out --volume",
                           depth);
        last->next = hp_tiff_page_load(handle, &pixels, last, &room, reader->arena, error);
        if (!last->next)
            return false;
        found = next_page(handle);
    }
    if (found == BROKEN && (hp_tiff_is_hindered(handle) || !handle->trouble.ran_out))
        return hp_tiff_fail(handle, error);
    *cut |= handle->trouble.ran_out;
    return *cut || depth > 1 || claimed <= 1 ||
           hp_fail(error, "it is an ImageJ stack with one directory" HP_TIFF_READ_ELSEWHERE);
}

static bool warn_of_more_pages(hp_tiff_handle *handle, hp_reader *reader, bool *cut,
                               hp_error *error)
{
    int64_t claimed = pages_claimed(handle->tiff);
    if (handle->input->page) { /* the others have their own turns, if they have directories */
        hp_tiff_file file;
        bool alone = claimed > 1 && TIFFLastDirectory(handle->tiff) &&
                     hp_tiff_file_open(&file, handle->input, handle->size) &&
                     file.first == handle->input->page;
        return !alone ||
               hp_fail(error, "it is an ImageJ stack with one directory" HP_TIFF_READ_ELSEWHERE);
    }
    search found = next_page(handle);
    if (hp_tiff_is_hindered(handle))
        return hp_tiff_fail(handle, error);
    if (found == BROKEN && handle->trouble.ran_out)
        *cut = true;
    else if (found != NO_MORE || claimed > 1)
        hp_warn(reader->warnings, "it has more pages, and only the first is read; add --frames or "
                                  "--volume to read them all");
    return true;
}

bool hp_tiff_find_picture(hp_tiff_picture *picture, hp_tiff_handle *handle, hp_reader *reader,
                          hp_error *error)
{
    hp_tiff_pixels *pixels = &picture->pixels;
    if (!go_to_first_page(handle, error))
        return false;
    /* libtiff leaves out a tag whose value is cut off, such as the palette. */
    bool cut = handle->trouble.ran_out;
    if (cut && !reader->options.allow_truncated)
        return hp_input_truncated(error);
    if (!hp_tiff_pixels_describe(pixels, handle->tiff, error) ||
        !hp_tiff_pixels_announce(pixels, handle->tiff, reader, error))
        return false;
    int64_t room = handle->size;
    picture->pages = hp_tiff_page_load(handle, pixels, NULL, &room, reader->arena, error);
    if (!picture->pages || !hp_tiff_read_metadata(handle, reader, error))
        return false;
    if (!(reader->options.volume ? add_slices(picture, handle, reader, room, &cut, error)
                                 : warn_of_more_pages(handle, reader, &cut, error)))
        return false;
    for (const hp_tiff_page *page = picture->pages; page; page = page->next) {
        cut |= page->any_cut;
        if (page->any_empty)
            hp_warn(reader->warnings, "it has no data for some strips or tiles, which load as 0");
    }
    return !cut || hp_reader_accept_cut(reader, HP_TRUNCATED, error);
}
