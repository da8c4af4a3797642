#include "codecs/tiff/module/tiff_picture.h"

#include <inttypes.h>
#include <string.h>

#include "codecs/tiff/module/tiff_map.h"
#include "codecs/tiff/module/tiff_metadata.h"
#include "codecs/tiff/module/tiff_stack.h"
#include "codecs/tiff/tiff_pages.h"

typedef struct {
    hp_tiff_picture *picture;
    hp_reader *reader;
    hp_tiff_file *file;
    hp_tiff_handle handle;
    hp_tiff_bare_stack bare;
    hp_tiff_survey survey;
    hp_tiff_native native;
    int64_t page, directory; /* the one that is read, or the first of a volume */
    int64_t room;            /* for hp_tiff_page_load */
    bool cut;
} search;

/* In a camera's raw file, the first picture is only a preview, or the sensor's unprocessed data. */
static bool is_camera_raw(hp_tiff_file *file)
{
    enum { COLOUR_FILTERS = 32803, LINEAR_RAW = 34892 };
    hp_tiff_entry entry;
    char head[4];
    hp_error unused;
    int64_t first = file->first, model = hp_tiff_integer(file, first, TIFFTAG_PHOTOMETRIC, 0);
    bool has_own_picture = !hp_tiff_subfile_flags(file, first) &&
                           hp_tiff_find_tag(file, first, TIFFTAG_IMAGEWIDTH, &entry);
    return model == COLOUR_FILTERS || model == LINEAR_RAW ||
           hp_tiff_find_tag(file, first, TIFFTAG_DNGVERSION, &entry) ||
           (!has_own_picture && hp_tiff_find_tag(file, first, TIFFTAG_SUBIFD, &entry)) ||
           (first == HP_TIFF_BIG_HEADER_BYTES &&
            hp_input_read_all(file->input, HP_TIFF_HEADER_BYTES, head, sizeof head, &unused) &&
            memcmp(head, "CR\2", sizeof head) == 0);
}

static int64_t directory_of(const search *at, int64_t page)
{
    return at->bare.count ? at->file->first : page;
}

static bool open_page(search *at, int64_t page, hp_tiff_pixels *pixels, hp_error *error)
{
    if (!hp_tiff_go_to(&at->handle, directory_of(at, page), error))
        return false;
    /* libtiff leaves out a tag whose value is cut off, such as the palette. */
    at->cut |= at->handle.trouble.ran_out;
    if (at->handle.trouble.ran_out && !at->reader->options.allow_truncated)
        return hp_input_truncated(error);
    if (!hp_tiff_pixels_describe(pixels, at->handle.tiff, error))
        return false;
    /* OpenCV writes RGBA without saying what the fourth sample is, and libtiff then makes it up. */
    hp_tiff_entry unused;
    if (pixels->photometric == PHOTOMETRIC_RGB && pixels->samples == 4 &&
        !hp_tiff_find_tag(at->file, directory_of(at, page), TIFFTAG_EXTRASAMPLES, &unused)) {
        pixels->declared_alpha = 3;
        pixels->alpha =
            hp_type_is_levels(pixels->stored) || hp_type_kind(pixels->stored) == 'f' ? 3 : 0;
    }
    return true;
}

/* Sets the stack and what the first page's description says, from a survey of all pages. */
static bool read_stack(search *at, hp_error *error)
{
    hp_reader *reader = at->reader;
    hp_tiff_native *native = &at->native;
    const hp_read_options *options = &reader->options;
    if (reader->input.page && at->page != hp_tiff_next_page(at->file, 0))
        return !options->keep_native || hp_tiff_read_calibration(reader, native, at->file, error);
    at->survey = hp_tiff_survey_pages(at->file, options->keep_native);
    native->relative_size = at->survey.alike ? 0 : at->survey.relative_size;
    if (!hp_tiff_read_stack(reader, native, at->file, at->directory, at->survey.count, error))
        return false;
    if (reader->input.page) /* each page has its own turn */
        return true;
    reader->pictures = options->volume ? 0 : at->survey.count;
    at->cut |= at->survey.cut;
    if (at->survey.masks)
        reader->extras = "a transparency mask";
    if (at->survey.circular)
        return hp_reader_accept_damage(reader, "its pages lead in a circle", error);
    if (!native->stack.kind || hp_tiff_stack_pages(&native->stack) || at->cut)
        return true;
    reader->extras = "a description of other pages than it has";
    if (options->volume)
        return hp_fail(error,
                       "its description is not of one stack of its %" PRId64 " page%s, so their "
                       "axes are unknown; add --frames in place of --volume to read each alone",
                       at->survey.count, at->survey.count == 1 ? "" : "s");
    if (options->keep_native)
        hp_warn(reader->warnings, "its description is not of one stack of its pages, so their axes "
                                  "are left out");
    return true;
}

/* Sets the picture's stack. Without a description, the pages are slices. */
static bool choose_stack(search *at, hp_error *error)
{
    hp_tiff_stack *stack = &at->picture->stack;
    hp_tiff_pixels *pixels = &at->picture->pixels;
    bool whole = at->reader->options.volume && !at->reader->input.page;
    *stack = (hp_tiff_stack){.size = {1, whole ? at->survey.count : 1, 1}, .stride = {1, 1, 1}};
    if (!whole || !at->native.stack.kind)
        return true;
    if (!hp_tiff_stack_pages(&at->native.stack))
        return hp_fail(error,
                       "the file is truncated, and its stack lacks pages; copy or download it "
                       "again, or add --frames in place of --volume");
    *stack = at->native.stack;
    at->native.volume = true;
    if (stack->size[HP_STACK_CHANNEL] > 1) { /* any colours are only for showing the channels */
        pixels->photometric = PHOTOMETRIC_MINISBLACK;
        pixels->alpha = 0;
        pixels->associated = false;
    }
    return true;
}

static bool describe_tensor(search *at, hp_error *error)
{
    hp_reader *reader = at->reader;
    hp_tiff_pixels *pixels = &at->picture->pixels;
    const int64_t *size = at->picture->stack.size;
    pixels->hole = hp_tiff_read_hole(at->file, at->directory, pixels->stored);
    if (!hp_tiff_pixels_set_image(pixels, at->handle.tiff, reader, error))
        return false;
    hp_shape *shape = &reader->tensor.shape;
    shape->n = size[HP_STACK_TIME];
    shape->c *= size[HP_STACK_CHANNEL];
    int64_t colours = shape->c - reader->description.alpha;
    reader->description.bands = reader->description.inner_alpha ||
                                (!reader->description.cmyk && colours != 1 && colours != 3);
    reader->description.gray_bands = reader->description.inner_alpha == 1;
    return !reader->options.volume || hp_reader_set_volume(reader, size[HP_STACK_SLICE], error);
}

static bool load_page(search *at, int64_t page, int64_t index, hp_error *error)
{
    hp_tiff_page *loaded = &at->picture->pages[index];
    int64_t shift = at->bare.count && page != at->file->first ? page - at->bare.offset : 0;
    if (!hp_tiff_page_load(loaded, &at->handle, at->file, &at->picture->pixels, shift, &at->room,
                           at->reader->arena, error))
        return false;
    if (index)
        hp_tiff_page_share_decoder(loaded, loaded - 1);
    at->cut |= loaded->any_cut;
    if (loaded->any_empty && !at->picture->pixels.hole.kind)
        hp_warn(at->reader->warnings, "it has no data for some strips or tiles, which load as 0");
    return !loaded->mostly_claimed || hp_tiff_check_claim(at->reader, error);
}

/* `first` is as the file states it. */
static bool load_pages(search *at, const hp_tiff_pixels *first, hp_error *error)
{
    hp_tiff_picture *picture = at->picture;
    int64_t count = hp_tiff_stack_pages(&picture->stack), page = at->page;
    picture->pages = hp_arena_alloc(at->reader->arena, count, sizeof *picture->pages, error);
    if (!picture->pages || !load_page(at, page, 0, error))
        return false;
    for (int64_t i = 1; i < count; i++) {
        hp_tiff_pixels pixels;
        page = hp_tiff_next_page(at->file, page);
        if (page <= 0)
            return hp_input_truncated(error);
        if (!open_page(at, page, &pixels, error))
            return false;
        if (!hp_tiff_pixels_match(&pixels, first) ||
            !hp_tiff_pixels_same_palette(&picture->pixels, at->handle.tiff))
            return hp_fail(error,
                           "its page %" PRId64 " differs from the first in size, type or colours, "
                           "so they are no volume; leave out --volume",
                           i + 1);
        if (!load_page(at, page, i, error))
            return false;
    }
    return true;
}

/* An ordinary file gets no `native`, so that its plans can serve the next file. */
static bool keep_native(search *at, hp_error *error)
{
    hp_reader *reader = at->reader;
    hp_tiff_native *native = &at->native;
    const hp_tiff_pixels *pixels = &at->picture->pixels;
    if (!reader->options.keep_native)
        return true;
    if (!hp_tiff_read_map(reader, native, at->file, at->directory, error))
        return false;
    if (reader->has_palette && !pixels->colours &&
        !hp_tiff_native_load(native, at->file, at->directory, TIFFTAG_COLORMAP, TIFF_SHORT,
                             reader->arena, error))
        return false;
    native->deflated =
        reader->options.find_extras && at->picture->pages->compression != COMPRESSION_NONE;
    native->all_metadata = reader->options.keep_metadata;
    bool usual = native->samples == native->colours + reader->description.alpha;
    if (pixels->colours ||
        reader->description.cmyk) { /* the samples are not delivered as they are */
        native->samples = 0;
        usual = true;
    }
    return (usual && !native->deflated && !native->tag_count && native->relative_size == 0) ||
           hp_tiff_native_pack(native, &reader->description.native, reader->arena, error);
}

static bool find(search *at, hp_error *error)
{
    hp_reader *reader = at->reader;
    hp_tiff_pixels stated;
    if (is_camera_raw(at->file))
        return hp_fail(error, "it is a camera's raw file, which halfpix does not read; develop it "
                              "to a 16-bit TIFF, as dcraw_emu -6 -T does");
    at->bare = hp_tiff_find_bare_stack(at->file);
    at->page = reader->input.page ? reader->input.page : hp_tiff_next_page(at->file, 0);
    if (at->page < 0)
        return hp_input_truncated(error);
    at->directory = directory_of(at, at->page);
    if (!open_page(at, at->page, &stated, error))
        return false;
    at->picture->pixels = stated;
    at->native.samples = stated.samples;
    at->native.colours = hp_tiff_colour_samples(&stated);
    at->native.alpha = stated.declared_alpha;
    if (reader->options.find_extras && !hp_tiff_find_extras(reader, at->file, at->directory, error))
        return false;
    return hp_tiff_read_metadata(reader, at->file, at->directory, error) && read_stack(at, error) &&
           choose_stack(at, error) && describe_tensor(at, error) &&
           load_pages(at, &stated, error) && keep_native(at, error) &&
           (!at->cut || hp_reader_accept_cut(reader, HP_TRUNCATED, error));
}

bool hp_tiff_find_picture(hp_tiff_picture *picture, hp_tiff_file *file, hp_reader *reader,
                          hp_error *error)
{
    search at = {picture,
                 reader,
                 file,
                 {.input = file->input, .size = file->size, .form = file->form},
                 .room = file->size};
    bool found = find(&at, error);
    hp_tiff_close(&at.handle);
    return found;
}
