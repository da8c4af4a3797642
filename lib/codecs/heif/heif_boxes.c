#include "codecs/heif/heif_boxes.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static void take_type(hp_bytes *from, char type[5])
{
    for (int i = 0; i < 4; i++)
        type[i] = (char)hp_take(from, 1);
    type[4] = '\0';
}

/* Takes the start of a box that has `left` bytes before the end of what holds it. Returns the size
 * that it states for its body, or -1 if there is no box. */
static int64_t take_head(hp_bytes *from, int64_t left, char type[5])
{
    if (from->size < 8)
        return -1;
    uint64_t size = hp_take(from, 4), head = size == 1 ? 16 : 8;
    take_type(from, type);
    size = size == 1 ? hp_take(from, 8) : size == 0 ? (uint64_t)left : size;
    return size < head || size > HP_TOO_LARGE ? -1 : (int64_t)(size - head);
}

static bool take_box(hp_bytes *from, hp_heif_box *box)
{
    int64_t size = take_head(from, from->size, box->type);
    box->body = hp_take_bytes(from, hp_max(size, 0));
    return size >= 0;
}

static bool is(const char type[5], const char *other)
{
    return memcmp(type, other, 4) == 0;
}

/* The body of the first box of that type; empty if there is none. */
static hp_bytes find(hp_bytes among, const char *type)
{
    for (hp_heif_box box; take_box(&among, &box);)
        if (is(box.type, type))
            return box.body;
    return (hp_bytes){0};
}

/* Many boxes start with a version, and three bytes of flags. */
static int take_version(hp_bytes *body)
{
    return (int)(hp_take(body, 4) >> 24);
}

static int compare_ids(const void *a, const void *b)
{
    uint32_t first = *(const uint32_t *)a, second = *(const uint32_t *)b;
    return (first > second) - (first < second);
}

static hp_heif_item *take_item(const hp_heif_file *file, hp_bytes *from, int id_bytes)
{
    uint32_t id = (uint32_t)hp_take(from, id_bytes);
    return bsearch(&id, file->items, file->item_count, sizeof *file->items, compare_ids);
}

hp_heif_item *hp_heif_take_item(const hp_heif_file *file, hp_bytes *ids)
{
    return take_item(file, ids, file->id_bytes);
}

static int64_t count_boxes(hp_bytes among)
{
    int64_t count = 0;
    for (hp_heif_box box; take_box(&among, &box);)
        count++;
    return count;
}

static bool has(hp_bytes text, const char *word)
{
    return text.size && memmem(text.data, text.size, word, strlen(word));
}

static bool list_items(hp_heif_file *file, hp_bytes iinf, hp_arena *arena, hp_error *error)
{
    hp_take(&iinf, take_version(&iinf) ? 4 : 2); /* their number */
    file->items = hp_arena_zeroed(arena, count_boxes(iinf) + 1, sizeof *file->items, error);
    if (!file->items)
        return false;
    for (hp_heif_box entry; take_box(&iinf, &entry);) {
        hp_heif_item *item = &file->items[file->item_count++];
        uint64_t version_and_flags = hp_take(&entry.body, 4);
        item->is_hidden = version_and_flags & 1;
        item->id = (uint32_t)hp_take(&entry.body, version_and_flags >> 24 > 2 ? 4 : 2);
        hp_take(&entry.body, 2); /* how it is protected */
        take_type(&entry.body, item->type);
        item->is_xmp = is(item->type, "mime") && has(entry.body, "application/rdf+xml");
    }
    qsort(file->items, file->item_count, sizeof *file->items, compare_ids);
    return true;
}

/* `ipco` holds all properties, and `ipma` lists those of each item by their places there. */
static bool list_properties(hp_heif_file *file, hp_bytes iprp, hp_arena *arena, hp_error *error)
{
    hp_bytes ipco = find(iprp, "ipco");
    int64_t count = count_boxes(ipco);
    hp_heif_box *all = hp_arena_alloc(arena, count + 1, sizeof *all, error);
    const hp_heif_box **next =
        all ? hp_arena_alloc(arena, iprp.size - ipco.size + 1, sizeof(void *), error) : NULL;
    if (!next)
        return false;
    for (int64_t i = 0; i < count; i++)
        take_box(&ipco, &all[i]);
    for (hp_heif_box ipma; take_box(&iprp, &ipma);) {
        uint64_t version_and_flags = hp_take(&ipma.body, 4);
        bool wide = version_and_flags & 1;
        hp_take(&ipma.body, 4); /* the number of items */
        while (is(ipma.type, "ipma") && ipma.body.size) {
            hp_heif_item *item = take_item(file, &ipma.body, version_and_flags >> 24 ? 4 : 2);
            const hp_heif_box **first = next;
            for (uint64_t left = hp_take(&ipma.body, 1); left; left--) {
                /* A place counts from 1, and its top bit is a flag. */
                int64_t place = (int64_t)hp_take(&ipma.body, 1 + wide) & (wide ? 0x7fff : 0x7f);
                if (place && place <= count)
                    *next++ = &all[place - 1];
            }
            if (item && !item->property_count) {
                item->properties = first;
                item->property_count = (int)(next - first);
            }
        }
    }
    return true;
}

static void link_items(hp_heif_item *from, const char type[5], hp_heif_item *to)
{
    from->is_thumbnail |= is(type, "thmb");
    from->is_predicted |= is(type, "pred");
    from->premultiplied |= is(type, "prem");
    /* A tone map shows a picture of its own more brightly. */
    to->is_part |= is(type, "dimg") && !is(from->type, "tmap");
    if (is(type, "auxl") && !to->alpha && hp_heif_is_alpha(from))
        to->alpha = from;
    if (is(type, "cdsc") && !to->exif && is(from->type, "Exif"))
        to->exif = from;
    if (is(type, "cdsc") && !to->xmp && from->is_xmp)
        to->xmp = from;
}

static void list_references(hp_heif_file *file, hp_bytes iref)
{
    file->id_bytes = take_version(&iref) ? 4 : 2;
    for (hp_heif_box box; take_box(&iref, &box);) {
        hp_heif_item *from = hp_heif_take_item(file, &box.body);
        hp_bytes ids = hp_take_bytes(&box.body, hp_take(&box.body, 2) * file->id_bytes);
        if (from && is(box.type, "dimg"))
            from->parts = ids;
        while (from && ids.size) {
            hp_heif_item *to = hp_heif_take_item(file, &ids);
            if (to)
                link_items(from, box.type, to);
        }
    }
}

/* The box `iloc` starts with the bytes that each kind of number takes in its entries. */
typedef struct {
    int id, method, base, index, offset, length;
} location_widths;

static location_widths take_widths(hp_bytes *iloc)
{
    int version = take_version(iloc), widths = (int)hp_take(iloc, 2);
    return (location_widths){.id = version < 2 ? 2 : 4,
                             .method = version ? 2 : 0,
                             .offset = widths >> 12,
                             .length = widths >> 8 & 15,
                             .base = widths >> 4 & 15,
                             .index = version ? widths & 15 : 0};
}

static void list_locations(hp_heif_file *file)
{
    hp_bytes iloc = file->iloc;
    location_widths bytes = take_widths(&iloc);
    for (uint64_t left = hp_take(&iloc, bytes.id); left && iloc.size; left--) {
        hp_heif_item *item = take_item(file, &iloc, bytes.id);
        if (item)
            item->location = iloc;
        hp_take_bytes(&iloc, bytes.method + 2 + bytes.base);
        uint64_t extents = hp_take(&iloc, 2);
        hp_take_bytes(&iloc, extents * (bytes.index + bytes.offset + bytes.length));
    }
}

/* Copies the extents of an item's data to `to`, unless that is NULL. Returns the bytes that they
 * have, up to where the file is cut, or -1 on failure. */
static int64_t read_extents(const hp_heif_file *file, hp_bytes entry, uint8_t *to, hp_error *error)
{
    enum { IN_FILE, IN_IDAT };
    hp_bytes iloc = file->iloc;
    location_widths bytes = take_widths(&iloc);
    int method = (int)(hp_take(&entry, bytes.method) & 15);
    bool elsewhere = hp_take(&entry, 2) || method > IN_IDAT;
    uint64_t size = elsewhere ? 0 : method == IN_FILE ? file->size : file->idat.size;
    uint64_t base = hp_take(&entry, bytes.base), total = 0;
    for (uint64_t left = hp_take(&entry, 2); left; left--) {
        hp_take(&entry, bytes.index);
        uint64_t at = base + hp_take(&entry, bytes.offset);
        uint64_t stated = hp_take(&entry, bytes.length); /* 0 is all the rest */
        if (at >= size)
            break;
        uint64_t room = size - (at > total ? at : total); /* extents could overlap */
        int64_t length = (int64_t)(stated && stated < room ? stated : room);
        if (to && method == IN_IDAT)
            memcpy(to + total, file->idat.data + at, length);
        else if (to && !hp_input_read_all(file->input, (int64_t)at, to + total, length, error))
            return -1;
        total += length;
        if ((uint64_t)length != stated)
            break;
    }
    return (int64_t)total;
}

bool hp_heif_read(const hp_heif_file *file, const hp_heif_item *item, hp_arena *arena,
                  hp_bytes *data, hp_error *error)
{
    int64_t size = read_extents(file, item->location, NULL, error);
    uint8_t *bytes = hp_arena_alloc(arena, size + 1, 1, error);
    *data = (hp_bytes){bytes, size};
    return bytes && read_extents(file, item->location, bytes, error) >= 0;
}

/* Goes through the outermost boxes, and sets `meta` to where the body of that one lies. */
static bool scan(hp_heif_file *file, hp_input *input, hp_range *meta, hp_error *error)
{
    enum { MAX_BOXES = 4096 }; /* only a sequence in fragments has more than a few */
    *file = (hp_heif_file){.input = input, .size = hp_input_size(input, HP_TOO_LARGE, error)};
    *meta = (hp_range){0};
    bool has_data = false;
    int64_t at = 0;
    for (int i = 0; i < MAX_BOXES && at < file->size; i++) {
        uint8_t start[16];
        char type[5];
        hp_bytes head = {start, hp_input_read(input, at, start, sizeof start, error)};
        if (head.size < 0)
            return false;
        int64_t size = take_head(&head, file->size - at, type);
        if (size < 0)
            break;
        at += head.data - start + size;
        if (is(type, "meta") && !meta->end)
            *meta = (hp_range){at - size, at};
        file->sequence |= is(type, "moov");
        file->video |= is(type, "mpvd");
        has_data |= is(type, "mdat");
        file->cut |= at > file->size && (is(type, "meta") || is(type, "mdat") || is(type, "moov"));
    }
    file->cut |= file->size - at < 8 && !(has_data && (meta->end || file->sequence));
    return file->size >= 0;
}

bool hp_heif_is_whole(hp_input *input)
{
    hp_heif_file file;
    hp_range meta;
    hp_error unused;
    return scan(&file, input, &meta, &unused) && !file.cut && meta.end;
}

bool hp_heif_open(hp_heif_file *file, hp_input *input, hp_arena *arena, hp_error *error)
{
    hp_range place;
    if (!scan(file, input, &place, error))
        return false;
    if (place.end > file->size || (file->cut && !place.end))
        return hp_input_truncated(error);
    int64_t size = place.end - place.first;
    uint8_t *bytes = hp_arena_alloc(arena, size + 1, 1, error);
    if (!bytes || !hp_input_read_all(input, place.first, bytes, size, error))
        return false;
    hp_bytes meta = {bytes, size};
    take_version(&meta);
    if (!list_items(file, find(meta, "iinf"), arena, error) ||
        !list_properties(file, find(meta, "iprp"), arena, error))
        return false;
    list_references(file, find(meta, "iref"));
    file->iloc = find(meta, "iloc");
    file->idat = find(meta, "idat");
    list_locations(file);
    hp_bytes pitm = find(meta, "pitm");
    if (pitm.size)
        file->primary = take_item(file, &pitm, take_version(&pitm) ? 4 : 2);
    /* A small file may keep all of its data in `idat`, and end with that. */
    file->cut &= !(file->idat.size && place.end == file->size);
    return true;
}

hp_bytes hp_heif_property(const hp_heif_item *item, const char *type)
{
    for (int i = 0; i < item->property_count; i++)
        if (is(item->properties[i]->type, type))
            return item->properties[i]->body;
    return (hp_bytes){0};
}

bool hp_heif_role_has(const hp_heif_item *item, const char *word)
{
    enum { MAX_NAME_BYTES = 128 };
    hp_bytes name = hp_heif_property(item, "auxC");
    return has(hp_take_bytes(&name, MAX_NAME_BYTES), word);
}

bool hp_heif_is_alpha(const hp_heif_item *item)
{
    return hp_heif_role_has(item, "auxiliary:alpha") || hp_heif_role_has(item, "2015:auxid:1");
}

enum { LEFT, TOP, RIGHT, BOTTOM }; /* clockwise */

static double take_fraction(hp_bytes *from)
{
    double above = (int32_t)hp_take(from, 4), below = (double)hp_take(from, 4);
    return below > 0 ? above / below : 0;
}

/* A crop is a width and a height, and then how far its centre is from the picture's. */
static void crop(hp_bytes clap, const int edges[4], int64_t margins[4], const int64_t stored[2])
{
    double sizes[2];
    for (int axis = 0; axis < 2; axis++)
        sizes[axis] = take_fraction(&clap);
    for (int axis = 0; axis < 2; axis++) {
        int64_t *before = &margins[edges[axis]], *after = &margins[edges[axis + 2]];
        int64_t side = stored[edges[axis] & 1] - *before - *after;
        double start = take_fraction(&clap) + ((double)side - sizes[axis]) / 2;
        /* A start between two pixels is rounded to the left and to the bottom, as in libheif. */
        int64_t first = (int64_t)floor(axis ? start + 0.5 : start);
        *before += hp_max(first, 0);
        *after += hp_max(side - first - (int64_t)floor(sizes[axis] + 0.5), 0);
    }
}

bool hp_heif_frame_of(const hp_heif_item *item, hp_heif_frame *frame)
{
    hp_bytes ispe = hp_heif_property(item, "ispe");
    take_version(&ispe);
    int64_t size[2], margins[4] = {0};
    for (int axis = 0; axis < 2; axis++)
        size[axis] = (int64_t)hp_take(&ispe, 4);
    /* The properties apply in order. `edges` has the stored edge that is at each side by then. */
    int edges[4] = {LEFT, TOP, RIGHT, BOTTOM};
    for (int i = 0; i < item->property_count; i++) {
        hp_heif_box box = *item->properties[i];
        if (is(box.type, "clap"))
            crop(box.body, edges, margins, size);
        if (margins[LEFT] + margins[RIGHT] >= size[0] || margins[TOP] + margins[BOTTOM] >= size[1])
            return false;
        int value = (int)hp_take(&box.body, 1), old[4];
        memcpy(old, edges, sizeof old);
        for (int side = 0; side < 4; side++) {
            if (is(box.type, "irot")) /* anticlockwise, by quarters */
                edges[side] = old[(side + value) & 3];
            else if (is(box.type, "imir") && (side ^ value) & 1) /* 1 swaps left and right */
                edges[side] = old[side ^ 2];
        }
    }
    static const int by_top_and_left[4][4] = {
        [TOP] = {[LEFT] = 1, [RIGHT] = 2},
        [BOTTOM] = {[RIGHT] = 3, [LEFT] = 4},
        [LEFT] = {[TOP] = 5, [BOTTOM] = 6},
        [RIGHT] = {[BOTTOM] = 7, [TOP] = 8},
    };
    *frame = (hp_heif_frame){size[0],
                             size[1],
                             {margins[LEFT], size[0] - margins[RIGHT]},
                             {margins[TOP], size[1] - margins[BOTTOM]},
                             by_top_and_left[edges[TOP]][edges[LEFT]]};
    return size[0] && size[1];
}
