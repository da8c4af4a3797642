#include "codecs/heif/module/heif_boxes.h"

#include <stdlib.h>
#include <string.h>

#include "core/tensor.h"

typedef struct {
    uint8_t *type; /* four letters */
    hp_heif_bytes body;
    bool cut;
} box;

/* Takes a big-endian number from the start of `from`. Bytes past its end count as zeros. */
static uint64_t take(hp_heif_bytes *from, int bytes)
{
    uint64_t number = 0;
    for (int i = 0; i < bytes; i++)
        number = number << 8 | (from->at < from->end ? *from->at++ : 0);
    return number;
}

static int byte_at(hp_heif_bytes bytes, int offset)
{
    return (int)(take(&bytes, offset + 1) & 255);
}

static bool take_box(hp_heif_bytes *from, box *next)
{
    uint8_t *start = from->at;
    if (!start || from->end - start < 8)
        return false;
    uint64_t left = from->end - start, size = take(from, 4);
    next->type = from->at;
    from->at += 4;
    size = size == 1 ? take(from, 8) : size == 0 ? left : size;
    if (size < (uint64_t)(from->at - start))
        return false;
    next->cut = size > left;
    next->body = (hp_heif_bytes){from->at, next->cut ? from->end : start + size};
    from->at = next->body.end;
    return true;
}

static bool is(const box *it, const char *type)
{
    return memcmp(it->type, type, 4) == 0;
}

/* The body of the first box of that type; empty if there is none. */
static hp_heif_bytes find(hp_heif_bytes among, const char *type)
{
    for (box it; take_box(&among, &it);)
        if (is(&it, type))
            return it.body;
    return (hp_heif_bytes){0};
}

/* Takes a box's version and flags, and returns the bytes of an item's number in that version. */
static int take_item_bytes(hp_heif_bytes *body)
{
    return take(body, 4) >> 24 ? 4 : 2;
}

/* The first image that `item` is made from, or else `item`. */
static uint64_t first_source(hp_heif_bytes references, uint64_t item)
{
    int item_bytes = take_item_bytes(&references);
    for (box it; take_box(&references, &it);)
        if (is(&it, "dimg") && take(&it.body, item_bytes) == item && take(&it.body, 2))
            return take(&it.body, item_bytes);
    return item;
}

/* The index of a property counts from 1, and its top bit is a flag. */
static uint64_t take_index(hp_heif_bytes *from, int bytes)
{
    return take(from, bytes) & (bytes == 2 ? 0x7fff : 0x7f);
}

enum { MAX_PROPERTIES = 255 }; /* of one item, whose count is a byte */

/* Lists the properties of `item` in the order in which they apply, and returns their number. */
static int list_properties(hp_heif_bytes iprp, uint64_t item, box properties[MAX_PROPERTIES])
{
    hp_heif_bytes all = find(iprp, "ipco");
    for (box map; take_box(&iprp, &map);) {
        if (!is(&map, "ipma"))
            continue;
        int index_bytes = byte_at(map.body, 3) & 1 ? 2 : 1, item_bytes = take_item_bytes(&map.body);
        for (uint64_t left = take(&map.body, 4); left && map.body.at < map.body.end; left--) {
            bool wanted = take(&map.body, item_bytes) == item;
            int found = 0;
            for (uint64_t count = take(&map.body, 1); count; count--) {
                uint64_t index = take_index(&map.body, index_bytes);
                for (hp_heif_bytes rest = all;
                     wanted && index && take_box(&rest, &properties[found]);)
                    found += --index == 0;
            }
            if (wanted)
                return found;
        }
    }
    return 0;
}

static bool is_gray(const box *properties, int count)
{
    for (const box *it = properties; it < properties + count; it++) {
        if (is(it, "av1C"))
            return byte_at(it->body, 2) & 0x10; /* monochrome */
        if (is(it, "hvcC"))
            return (byte_at(it->body, 16) & 3) == 0; /* chroma_format_idc */
    }
    return false;
}

/* Alpha is an auxiliary image, like a depth map, and a name tells which it is. */
static bool has_alpha(hp_heif_bytes references, hp_heif_bytes iprp, uint64_t item)
{
    static const char av1[] = "auxiliary:alpha", hevc[] = "hevc:2015:auxid:1";
    int item_bytes = take_item_bytes(&references), tries = 16;
    for (box it; tries && take_box(&references, &it);) {
        uint64_t auxiliary = take(&it.body, item_bytes);
        if (!is(&it, "auxl") || !take(&it.body, 2) || take(&it.body, item_bytes) != item)
            continue;
        tries--;
        box properties[MAX_PROPERTIES];
        for (int i = list_properties(iprp, auxiliary, properties) - 1; i >= 0; i--) {
            hp_heif_bytes name = properties[i].body;
            if (is(&properties[i], "auxC") &&
                (memmem(name.at, name.end - name.at, av1, sizeof av1) ||
                 memmem(name.at, name.end - name.at, hevc, sizeof hevc)))
                return true;
        }
    }
    return false;
}

/* Returns 0 if a crop follows a turn. */
static int orientation_of(const box *properties, int count)
{
    int turns = 0; /* anticlockwise, by quarters, after any swap of left and right */
    bool mirrored = false;
    for (const box *it = properties; it < properties + count; it++) {
        if (is(it, "irot")) {
            turns += byte_at(it->body, 0);
        } else if (is(it, "imir")) { /* 1 swaps left and right; 0 is that and half a turn */
            turns = (byte_at(it->body, 0) & 1 ? 4 : 6) - turns;
            mirrored = !mirrored;
        } else if (is(it, "clap") && (turns || mirrored)) {
            return 0;
        }
        turns &= 3;
    }
    static const int exif[2][4] = {{1, 8, 3, 6}, {2, 5, 4, 7}};
    return exif[mirrored][turns];
}

/* Takes every rotation and mirroring from its item, by setting its index to 0. That includes the
 * alpha's, which must be the same. */
static void remove_turns(hp_heif_bytes iprp)
{
    enum { MAX_INDEX = 0x7fff };
    bool is_turn[MAX_INDEX + 1] = {0};
    hp_heif_bytes all = find(iprp, "ipco");
    box it;
    for (int index = 1; index <= MAX_INDEX && take_box(&all, &it); index++)
        is_turn[index] = is(&it, "irot") || is(&it, "imir");
    while (take_box(&iprp, &it)) {
        int index_bytes = byte_at(it.body, 3) & 1 ? 2 : 1, item_bytes = take_item_bytes(&it.body);
        take(&it.body, 4); /* the number of items */
        while (is(&it, "ipma") && it.body.at < it.body.end) {
            take(&it.body, item_bytes);
            for (uint64_t count = take(&it.body, 1); count; count--) {
                uint8_t *start = it.body.at;
                if (is_turn[take_index(&it.body, index_bytes)])
                    memset(start, 0, it.body.at - start);
            }
        }
    }
}

/* An hvcC box ends in lists of NAL units, each after its length. */
static void check_hevc(hp_heif_bytes hvcc, hp_heif_facts *facts)
{
    enum { SETTINGS_BYTES = 22 };
    take(&hvcc, SETTINGS_BYTES);
    for (uint64_t lists = take(&hvcc, 1); lists; lists--) {
        take(&hvcc, 1); /* the type of its units */
        for (uint64_t units = take(&hvcc, 2); units && hvcc.at < hvcc.end; units--) {
            int64_t bytes = (int64_t)take(&hvcc, 2);
            bytes = hp_min(bytes, hvcc.end - hvcc.at);
            facts->bad_hevc |= !hp_hevc_check_unit(hvcc.at, bytes, &facts->hevc);
            hvcc.at += bytes;
        }
    }
}

static void check_all_pictures(hp_heif_bytes properties, hp_heif_facts *facts)
{
    for (box it; take_box(&properties, &it);) {
        if (is(&it, "hvcC"))
            check_hevc(it.body, facts);
        if (is(&it, "ispe")) {
            take(&it.body, 4); /* its version and flags */
            facts->stated.width = hp_max(facts->stated.width, (int64_t)take(&it.body, 4));
            facts->stated.height = hp_max(facts->stated.height, (int64_t)take(&it.body, 4));
        }
    }
}

static bool is_av1(hp_heif_bytes iinf, uint64_t item)
{
    take(&iinf, take_item_bytes(&iinf)); /* a count */
    for (box it; take_box(&iinf, &it);)
        if (take(&it.body, take(&it.body, 4) >> 24 > 2 ? 4 : 2) == item)
            return it.body.end - it.body.at >= 6 && memcmp(it.body.at + 2, "av01", 4) == 0;
    return false;
}

/* An iloc box lists the extents of each item's data, in numbers of the widths that it states. */
static bool has_empty_av1(hp_heif_bytes iloc, hp_heif_bytes iinf)
{
    int version = (int)(take(&iloc, 4) >> 24), widths = (int)take(&iloc, 2), tries = 16;
    int item_bytes = version < 2 ? 2 : 4, length_bytes = widths >> 8 & 15;
    int place_bytes = (widths >> 12) + (version ? widths & 15 : 0);
    for (uint64_t left = take(&iloc, item_bytes); left && tries && iloc.at < iloc.end; left--) {
        uint64_t item = take(&iloc, item_bytes), lengths = 0;
        take(&iloc, (version ? 4 : 2) + (widths >> 4 & 15)); /* where its offsets count from */
        for (uint64_t extents = take(&iloc, 2); extents && length_bytes && iloc.at < iloc.end;
             extents--) {
            take(&iloc, place_bytes);
            lengths |= take(&iloc, length_bytes);
        }
        if (!lengths && is_av1(iinf, item))
            return true;
        tries -= !lengths;
    }
    return false;
}

hp_heif_facts hp_heif_take_facts(hp_heif_bytes file)
{
    hp_heif_bytes meta = find(file, "meta");
    hp_heif_facts facts = {0};
    for (box it; take_box(&file, &it);) {
        facts.cut |= it.cut && (is(&it, "ftyp") || is(&it, "meta") || is(&it, "mdat"));
        facts.sequence |= is(&it, "moov");
    }
    facts.cut |= !meta.at && !facts.sequence;
    take(&meta, 4); /* its version and flags */
    facts.references = find(meta, "iref");
    hp_heif_bytes iprp = find(meta, "iprp"), pitm = find(meta, "pitm");
    int item_bytes = take_item_bytes(&pitm);
    uint64_t primary = take(&pitm, item_bytes);
    check_all_pictures(find(iprp, "ipco"), &facts);
    facts.empty_av1 = has_empty_av1(find(meta, "iloc"), find(meta, "iinf"));

    box properties[MAX_PROPERTIES];
    int count = list_properties(iprp, first_source(facts.references, primary), properties);
    facts.gray = is_gray(properties, count);
    facts.alpha = has_alpha(facts.references, iprp, primary);
    count = list_properties(iprp, primary, properties);
    int orientation = orientation_of(properties, count);
    if (orientation > 1)
        remove_turns(iprp);
    facts.orientation = orientation ? orientation : 1;
    return facts;
}

static int compare_items(const void *a, const void *b)
{
    uint32_t first = *(const uint32_t *)a, second = *(const uint32_t *)b;
    return (first > second) - (first < second);
}

int hp_heif_count_pictures(const hp_heif_facts *facts, uint32_t *items, int count)
{
    hp_heif_bytes references = facts->references;
    int item_bytes = take_item_bytes(&references);
    qsort(items, count, sizeof *items, compare_items);
    for (box it; take_box(&references, &it);) {
        take(&it.body, item_bytes + 2); /* the image that is made, and a count */
        while (is(&it, "dimg") && it.body.at < it.body.end) {
            uint32_t source = (uint32_t)take(&it.body, item_bytes);
            uint32_t *found = bsearch(&source, items, count, sizeof *items, compare_items);
            if (found)
                memmove(found, found + 1, (--count - (found - items)) * sizeof *items);
        }
    }
    return count;
}
