/* Writes TIFF. libtiff's writer needs to seek, and takes one page after another, where the rows of
 * a volume come for all pages at once.
 *
 * A picture is its strips, and then a directory for each of its pages. Before the strips comes the
 * *link* that says where those directories are: the file's header or, in a sequence, the last
 * directory of the picture before. Without compression that place is known from the start, so a
 * pipe gets each row as it comes. One picture's compressed strips wait in memory for a pipe.
 *
 * ImageJ takes the pixels of all pages to lie in one piece. So the first picture of such a sequence
 * writes the directories of all, ahead of its strips, and the others add only their strips. */
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "codecs/samples.h"
#include "codecs/tiff/module/tiff_tags.h"
#include "codecs/tiff/module/tiff_write.h"
#include "core/strided.h"

enum { DEFLATE_LEVEL = 6 };

/* What lasts from one picture of a sequence to the next. */
typedef struct {
    hp_tiff_form form;
    int64_t end;   /* of what has been written */
    uint8_t *link; /* the directory that goes there; NULL for the header */
    int64_t link_bytes;
    int link_entries;
    int64_t strips_only; /* if the directories are written already, the bytes of each page */
} tiff_file;

typedef struct {
    hp_tiff_layout layout;
    tiff_file *file, alone;
    int64_t pages, page_bytes; /* how many get directories, and one's size without compression */
    int64_t start, end;        /* of the strips; the second grows as they are compressed */
    int64_t (*strips)[2];      /* if they are, the offset and the length of each, page by page */
    uint8_t *tables;           /* room for those of one page, as words of the file */
    uint8_t *strip;            /* room to join rows that are not compressed */
    hp_buffer waiting;
} tiff_sink;

/* Points the tags at the tables. */
static hp_tiff_tags *tags_of(tiff_sink *sink, int64_t page, hp_tiff_form form)
{
    hp_tiff_tags *tags = page ? &sink->layout.further : &sink->layout.first;
    for (int i = 0; i < 2; i++) {
        hp_tiff_entry *entry =
            hp_tiff_tags_find(tags, i ? TIFFTAG_STRIPBYTECOUNTS : TIFFTAG_STRIPOFFSETS);
        entry->type = form.big ? TIFF_LONG8 : TIFF_LONG;
        entry->values = sink->tables + i * hp_tiff_value_bytes(entry);
    }
    return tags;
}

static void fill_tables(const tiff_sink *sink, int64_t page)
{
    const hp_tiff_layout *layout = &sink->layout;
    int64_t word = sink->file->form.big ? 8 : 4, most = layout->strip_rows * layout->row_bytes;
    for (int64_t i = 0; i < layout->page_strips; i++) {
        const int64_t plain[] = {sink->start + page * sink->page_bytes + i * most,
                                 hp_min(most, sink->page_bytes - i * most)};
        const int64_t *strip = sink->strips ? sink->strips[page * layout->page_strips + i] : plain;
        memcpy(sink->tables + i * word, &strip[0], word);
        memcpy(sink->tables + (layout->page_strips + i) * word, &strip[1], word);
    }
}

/* EXIF's parts come first. */
static int64_t directories_bytes(tiff_sink *sink, hp_tiff_form form)
{
    return hp_exif_parts_bytes(&sink->layout.exif, form) +
           hp_tiff_directory_bytes(tags_of(sink, 0, form), form) +
           (sink->pages - 1) * hp_tiff_directory_bytes(tags_of(sink, 1, form), form);
}

/* A file of over 4 GiB must be a BigTIFF, which its header has to say. So the size of a sequence is
 * judged from its first picture, and from how the input's other pages compare with that. */
static bool needs_big(const hp_writer *writer, int64_t strip_bytes)
{
    tiff_sink *sink = writer->state;
    const hp_tiff_form classic = {0};
    double directories = (double)directories_bytes(sink, classic), pictures = 1;
    if (writer->sequence && !sink->file->strips_only) {
        pictures = (double)writer->sequence->count;
        strip_bytes = sink->pages * sink->page_bytes;
        directories += pictures * (double)hp_tiff_directory_bytes(&sink->layout.further, classic);
        if (sink->layout.native.relative_size > pictures)
            pictures = sink->layout.native.relative_size;
        pictures *= 1.25; /* for metadata, and for pages that the steps enlarge by more */
    }
    return HP_TIFF_BIG_HEADER_BYTES + 1 + pictures * (double)strip_bytes + directories > UINT32_MAX;
}

/* Writes the link, for directories at the even `offset`. */
static bool write_link(const hp_writer *writer, int64_t offset, hp_error *error)
{
    tiff_sink *sink = writer->state;
    tiff_file *file = sink->file;
    if (!file->link)
        file->form.big = needs_big(writer, sink->end - sink->start);
    if (!file->form.big && offset + directories_bytes(sink, file->form) > UINT32_MAX)
        return hp_fail(error, "its pages come to over 4 GiB, which the first gave no sign of; add "
                              "--frames to give each a file of its own");
    offset += hp_exif_parts_bytes(&sink->layout.exif, file->form);
    uint8_t header[HP_TIFF_BIG_HEADER_BYTES] = {0};
    if (file->link)
        hp_tiff_link_directory(file->link, file->link_entries, file->form, offset);
    else
        hp_tiff_make_header(header, file->form, offset);
    return hp_output_write_at(writer->output, file->end, file->link ? file->link : header,
                              file->link_bytes, error);
}

/* Writes the picture's directories at the even `offset`. If another picture follows, the last is
 * held back as the link. */
static bool write_directories(const hp_writer *writer, int64_t offset, hp_error *error)
{
    tiff_sink *sink = writer->state;
    tiff_file *file = sink->file;
    const hp_sequence *sequence = writer->sequence;
    bool more = sequence && !file->strips_only && sequence->index + 1 < sequence->count;
    int64_t bytes = hp_exif_parts_bytes(&sink->layout.exif, file->form);
    free(file->link);
    file->link = malloc(bytes + hp_tiff_directory_bytes(tags_of(sink, 0, file->form), file->form));
    if (!file->link)
        return hp_fail_memory(error, "out of memory writing the TIFF");
    hp_exif_make_parts(file->link, &sink->layout.exif, file->form, offset);
    for (int64_t page = 0; page < sink->pages; page++) {
        if (bytes && !hp_output_write_at(writer->output, offset, file->link, bytes, error))
            return false;
        offset += bytes;
        hp_tiff_tags *tags = tags_of(sink, page, file->form);
        fill_tables(sink, page);
        bytes = hp_tiff_directory_bytes(tags, file->form);
        hp_tiff_make_directory(file->link, tags, file->form, offset);
        if (page + 1 < sink->pages)
            hp_tiff_link_directory(file->link, tags->count, file->form, offset + bytes);
        file->link_entries = tags->count;
    }
    file->link_bytes = more ? bytes : 0;
    writer->output->position = file->end = more ? offset : offset + bytes;
    return more || hp_output_write_at(writer->output, offset, file->link, bytes, error);
}

static bool finish(const hp_writer *writer, hp_error *error)
{
    tiff_sink *sink = writer->state;
    if (sink->file->strips_only) {
        writer->output->position = sink->file->end = sink->start + sink->page_bytes;
        return true;
    }
    return (sink->end % 2 == 0 || hp_output_write_at(writer->output, sink->end, "", 1, error)) &&
           write_directories(writer, hp_round_up(sink->end, 2), error);
}

/* Each row is packed in place, so the last needs room for its samples before that. */
static int64_t strip_room(const hp_writer *writer, const hp_tiff_layout *layout)
{
    return (layout->strip_rows - 1) * layout->row_bytes + hp_tensor_row_bytes(&writer->tensor);
}

/* Joins `rows` of one of an item's pages. */
static void join_rows(const hp_tiff_layout *layout, const hp_view *view, int64_t page,
                      hp_range rows, uint8_t *to)
{
    const hp_tensor *tensor = &view->tensor;
    int64_t bytes = hp_type_bytes(tensor->type), pixel_bytes = layout->samples * bytes;
    for (int64_t y = rows.first; y < rows.end; y++, to += layout->row_bytes) {
        const uint8_t *from =
            hp_view_row(view, page / layout->groups, y) + page % layout->groups * pixel_bytes;
        if (layout->groups == 1)
            memcpy(to, from, tensor->shape.w * pixel_bytes);
        for (int64_t at = 0; layout->groups > 1 && at < pixel_bytes; at += bytes)
            hp_copy_samples(to + at, pixel_bytes, from + at, tensor->shape.c * bytes,
                            tensor->shape.w, (int)bytes);
        if (layout->bits % 8)
            hp_pack_levels(to, to, tensor->type, tensor->shape.w * layout->samples,
                           (1 << layout->bits) - 1, layout->bits);
    }
}

/* Each page lies in one piece, which some readers rely on. */
static bool write_plain(hp_writer *writer, const hp_view *view, hp_range rows, hp_error *error)
{
    const tiff_sink *sink = writer->state;
    const hp_tiff_layout *layout = &sink->layout;
    int64_t height = writer->tensor.shape.h, pages = layout->item_pages;
    for (int64_t page = rows.first / height * pages; page / pages * height < rows.end; page++) {
        int64_t top = page / pages * height, end = hp_min(rows.end, top + height);
        for (int64_t y = hp_max(rows.first, top); y < end; y += layout->strip_rows) {
            int64_t count = hp_min(layout->strip_rows, end - y);
            int64_t offset = sink->start + page * sink->page_bytes + (y - top) * layout->row_bytes;
            join_rows(layout, view, page % pages, (hp_range){y, y + count}, sink->strip);
            if (!hp_output_write_at(writer->output, offset, sink->strip, count * layout->row_bytes,
                                    error))
                return false;
        }
    }
    return rows.end < hp_tensor_rows(&writer->tensor) || finish(writer, error);
}

/* Replaces each level with its difference from that of the pixel to its left. */
static void predict(const hp_tensor *tensor, int64_t samples, void *row)
{
    for (int64_t i = tensor->shape.w * samples - 1; i >= samples; i--) {
        if (tensor->type == HP_U8)
            ((uint8_t *)row)[i] -= ((uint8_t *)row)[i - samples];
        else
            ((uint16_t *)row)[i] -= ((uint16_t *)row)[i - samples];
    }
}

/* A packet has the lengths of one strip of each of an item's pages, and then those strips. */
static bool pack(const hp_writer *writer, const hp_view *view, hp_range rows, void *scratch,
                 void *packet, hp_error *error)
{
    const hp_tiff_layout *layout = &((const tiff_sink *)writer->state)->layout;
    int64_t bytes = (rows.end - rows.first) * layout->row_bytes, *lengths = packet;
    uint8_t *to = (uint8_t *)(lengths + layout->item_pages);
    for (int64_t page = 0; page < layout->item_pages; page++) {
        join_rows(layout, view, page, rows, scratch);
        for (int64_t at = 0; layout->predicted && at < bytes; at += layout->row_bytes)
            predict(&writer->tensor, layout->samples, (uint8_t *)scratch + at);
        uLongf length = compressBound(bytes);
        if (compress2(to, &length, scratch, bytes, DEFLATE_LEVEL) != Z_OK)
            return hp_fail_memory(error, "out of memory compressing the TIFF");
        lengths[page] = (int64_t)length;
        to += length;
    }
    return true;
}

static bool write_packets(hp_writer *writer, const hp_view *view, hp_range packets, hp_error *error)
{
    tiff_sink *sink = writer->state;
    hp_output *output = writer->output, waiting = hp_output_to_buffer(&sink->waiting, output->name);
    int64_t pages = sink->layout.item_pages, strips = sink->layout.page_strips;
    for (int64_t packet = packets.first; packet < packets.end; packet++) {
        const int64_t *lengths = (const int64_t *)hp_view_row(view, 0, packet);
        int64_t start = sink->end;
        for (int64_t page = 0; page < pages; page++) {
            int64_t *strip =
                sink->strips[(packet / strips * pages + page) * strips + packet % strips];
            strip[0] = sink->end;
            sink->end += strip[1] = lengths[page];
        }
        if (!hp_output_write_at(output->seekable ? output : &waiting,
                                output->seekable ? start : start - sink->start, lengths + pages,
                                sink->end - start, error))
            return false;
    }
    if (packets.end < writer->tensor.shape.n * strips)
        return true;
    return write_link(writer, hp_round_up(sink->end, 2), error) &&
           (output->seekable || hp_output_write_at(output, sink->start, sink->waiting.data,
                                                   sink->end - sink->start, error)) &&
           finish(writer, error);
}

static bool start_compressed(hp_writer *writer, hp_error *error)
{
    tiff_sink *sink = writer->state;
    const hp_tiff_layout *layout = &sink->layout;
    writer->pack = pack;
    writer->write = write_packets;
    writer->least_rows = layout->strip_rows;
    writer->scratch_bytes = strip_room(writer, layout);
    int64_t most =
        (int64_t)(compressBound(layout->strip_rows * layout->row_bytes) + sizeof(int64_t));
    writer->packet_bytes = hp_round_up(layout->item_pages * most, HP_ALIGNMENT);
    sink->strips = hp_arena_alloc(writer->arena, sink->pages * layout->page_strips,
                                  sizeof *sink->strips, error);
    return sink->strips != NULL;
}

static bool start_imagej_stack(hp_writer *writer, hp_error *error)
{
    tiff_sink *sink = writer->state;
    sink->file->strips_only = sink->page_bytes;
    sink->pages = writer->sequence->count;
    sink->end = sink->start + sink->pages * sink->page_bytes;
    if (!write_link(writer, HP_TIFF_BIG_HEADER_BYTES, error))
        return false;
    sink->start += directories_bytes(sink, sink->file->form);
    return write_directories(writer, HP_TIFF_BIG_HEADER_BYTES, error);
}

static bool start_plain(hp_writer *writer, hp_error *error)
{
    tiff_sink *sink = writer->state;
    const hp_tiff_layout *layout = &sink->layout;
    writer->write = write_plain;
    if (layout->item_pages > 1 && !writer->output->seekable)
        writer->least_rows = writer->tensor.shape.h;
    sink->strip = hp_arena_alloc(writer->arena, strip_room(writer, layout), 1, error);
    sink->end += sink->pages * sink->page_bytes;
    if (!sink->strip)
        return false;
    if (sink->file->strips_only)
        return sink->end - sink->start == sink->file->strips_only ||
               hp_fail(error, "it differs from the first in size or type, which ImageJ's pages may "
                              "not; add --frames to give each a file of its own");
    if (layout->whole_stack && layout->native.stack.kind == HP_STACK_IMAGEJ)
        return start_imagej_stack(writer, error);
    return write_link(writer, hp_round_up(sink->end, 2), error);
}

static void release(hp_writer *writer)
{
    tiff_sink *sink = writer->state;
    free(sink->waiting.data);
    free(sink->alone.link);
}

static void release_file(void *file)
{
    free(((tiff_file *)file)->link);
    free(file);
}

bool hp_tiff_open_writer(hp_writer *writer, hp_error *error)
{
    static const tiff_file empty = {.link_bytes = HP_TIFF_BIG_HEADER_BYTES};
    hp_sequence *sequence = writer->sequence;
    tiff_sink *sink = hp_arena_alloc(writer->arena, 1, sizeof *sink, error);
    if (!sink)
        return false;
    *sink = (tiff_sink){.alone = empty, .waiting = HP_EMPTY_BUFFER};
    writer->state = sink;
    writer->release = release;
    if (sequence && !sequence->state) {
        sequence->state = malloc(sizeof empty);
        if (!sequence->state)
            return hp_fail_memory(error, "out of memory writing the TIFF");
        sequence->release = release_file;
        *(tiff_file *)sequence->state = empty;
    }
    sink->file = sequence ? sequence->state : &sink->alone;

    const hp_tiff_layout *layout = &sink->layout;
    if (!hp_tiff_lay_out(&sink->layout, writer, error))
        return false;
    sink->pages = writer->tensor.shape.n * layout->item_pages;
    sink->page_bytes = writer->tensor.shape.h * layout->row_bytes;
    sink->start = sink->end = sink->file->end + sink->file->link_bytes;
    sink->tables = hp_arena_alloc(writer->arena, layout->page_strips, 2 * sizeof(int64_t), error);
    return sink->tables &&
           (layout->deflated ? start_compressed(writer, error) : start_plain(writer, error));
}
