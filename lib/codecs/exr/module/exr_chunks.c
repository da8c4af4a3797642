#include "codecs/exr/module/exr_chunks.h"

#include <string.h>
#include <strings.h>

#include "codecs/exr/module/exr_zip.h"

/* What comes before a chunk's data. */
typedef struct {
    int64_t index; /* among the chunks of the first part's largest level, or -1 */
    hp_range data; /* empty if this is no chunk */
} leader;

/* A chunk starts with its part, if there are several. Then come its first row, or a tile's column,
 * row and levels, and then its size. */
static bool read_leader(const hp_exr_file *file, int64_t at, leader *found, hp_error *error)
{
    const hp_exr_picture *picture = &file->picture;
    bool has_part = file->layout.table_at > file->layout.header_end;
    int32_t numbers[6] = {0};
    *found = (leader){.index = -1};
    if (hp_input_read(file->input, at, numbers + !has_part, 4 * (5 + has_part), error) < 0)
        return false;
    int32_t part = numbers[0], *place = numbers + 1;
    int count = part >= 0 && part < file->layout.parts ? picture->place_numbers[part] : 0;
    if (!count || place[count] <= 0)
        return true;
    found->data.first = at + 4 * (int64_t)(has_part + count + 1);
    found->data.end = found->data.first + place[count];
    int64_t columns = hp_div_up(picture->width, picture->chunk_width), y = place[0] - picture->top;
    int64_t index = -1;
    if (!picture->tiled && y >= 0 && y % picture->chunk_height == 0)
        index = y / picture->chunk_height;
    if (picture->tiled && place[0] >= 0 && place[0] < columns && !place[2] && !place[3])
        index = place[1] * columns + place[0];
    if (part == 0 && index >= 0 && index < file->chunks)
        found->index = index;
    return true;
}

bool hp_exr_find_chunks(hp_exr_file *file, hp_arena *arena, hp_error *error)
{
    const hp_exr_picture *picture = &file->picture;
    int64_t size = file->layout.size, at = file->layout.table_at + 8 * picture->all_chunks;
    file->chunks = hp_div_up(picture->width, picture->chunk_width) *
                   hp_div_up(picture->height, picture->chunk_height);
    file->offsets = hp_arena_alloc(arena, file->chunks, sizeof *file->offsets, error);
    if (!file->offsets || !hp_input_read_all(file->input, file->layout.table_at, file->offsets,
                                             8 * file->chunks, error))
        return false;
    for (int64_t i = 0; i < file->chunks; i++)
        if (file->offsets[i] < at || file->offsets[i] > size)
            file->offsets[i] = size;
    for (int64_t left = picture->all_chunks; file->layout.cut && left; left--) {
        leader next;
        if (!read_leader(file, at, &next, error))
            return false;
        /* Bytes that are no chunk count as damage, unless the file ends within them. */
        file->cut = next.data.end ? next.data.end > size : size - at < 24;
        if (file->cut || !next.data.end)
            break;
        if (next.index >= 0 && file->offsets[next.index] == size)
            file->offsets[next.index] = at;
        at = next.data.end;
    }
    return true;
}

hp_exr_chunk hp_exr_chunk_at(const hp_exr_picture *picture, int64_t x, int64_t y)
{
    return (hp_exr_chunk){x, y, hp_min(picture->chunk_width, picture->width - x),
                          hp_min(picture->chunk_height, picture->height - y)};
}

static int64_t channel_bytes(const hp_exr_channel *channel, hp_exr_chunk chunk)
{
    int step = channel->sampling;
    int64_t rows = hp_div_up(chunk.y + chunk.height, step) - hp_div_up(chunk.y, step);
    return rows * (chunk.width / step) * hp_type_bytes(channel->type);
}

/* DWA packs each channel in one of three ways, which its rules choose by name and type. */
enum { DEFLATED, LOSSY, RUNS, METHODS };

/* A rule is the part of a channel's name after any dot, a zero, a byte of flags, and a type. Of
 * those that match, the last counts. */
static int method_of(const hp_exr_channel *channel, const char *rules, const char *end)
{
    const char *dot = strrchr(channel->name, '.'), *name = dot ? dot + 1 : channel->name;
    int type = channel->type == HP_U32 ? 0 : channel->type == HP_F16 ? 1 : 2, method = DEFLATED;
    for (const char *flags; (flags = memchr(rules, 0, end - rules)) && end - flags >= 3;
         rules = flags + 3) {
        bool any_case = flags[1] & 1 && !strpbrk(rules, "ABCDEFGHIJKLMNOPQRSTUVWXYZ");
        bool named = any_case ? !strcasecmp(rules, name) : !(flags[1] & 1) && !strcmp(rules, name);
        if (named && flags[2] == type)
            method = flags[1] >> 2 & 3;
    }
    return method;
}

/* Whether a chunk of DWA has data for all of its channels. */
static bool dwa_is_whole(const hp_exr_picture *picture, hp_exr_chunk chunk, const uint8_t *data,
                         int64_t packed, void *scratch)
{
    /* A chunk of the first versions has no rules, and means these. */
    static const char old_rules[] = "r\0\5\1red\0\5\1g\0\5\1grn\0\5\1green\0\5\1b\0\5\1blu\0\5\1"
                                    "blue\0\5\1y\0\5\1by\0\5\1ry\0\5\1a\0\11\0a\0\11\1a\0\11\2";
    struct {
        int64_t version, deflated_bytes, deflated_packed, ac_packed, dc_packed, runs_packed;
        int64_t runs_inflated, runs_bytes, ac_count, dc_count, ac_packing;
    } sizes;
    uint16_t rule_bytes = 0; /* with these two */
    int64_t at = sizeof sizes;
    if (packed < at + 2)
        return false;
    memcpy(&sizes, data, sizeof sizes);
    if (sizes.version >= 2)
        memcpy(&rule_bytes, data + at, 2);
    if (sizes.version >= 2 && (rule_bytes < 2 || rule_bytes > packed - at))
        return false;
    const char *rules = rule_bytes ? (const char *)data + at + 2 : old_rules;
    const char *end = rules + (rule_bytes ? rule_bytes - 2u : sizeof old_rules - 1);
    at += rule_bytes;
    int64_t bytes[METHODS + 1] = {0}, blocks = 0;
    for (int c = 0; c < picture->stored.count; c++) {
        const hp_exr_channel *channel = &picture->stored.at[c];
        int method = method_of(channel, rules, end), side = 8 * channel->sampling;
        bytes[method] += channel_bytes(channel, chunk);
        blocks +=
            method == LOSSY ? hp_div_up(chunk.width, side) * hp_div_up(chunk.height, side) : 0;
    }
    return sizes.runs_bytes == bytes[RUNS] && sizes.dc_count == blocks &&
           (!blocks || (sizes.dc_packed > 0 && sizes.ac_packed > 0)) &&
           sizes.deflated_packed >= 0 && sizes.deflated_packed <= packed - at &&
           (!bytes[DEFLATED] ||
            hp_exr_inflates(data + at, sizes.deflated_packed, bytes[DEFLATED], scratch));
}

static hp_exr_outcome damaged(hp_error *error, const char *cause)
{
    hp_error_set(error, NULL, "%s", cause);
    return HP_EXR_DAMAGED;
}

hp_exr_outcome hp_exr_unpack(const hp_exr_file *file, hp_exr_chunk chunk, uint8_t *samples,
                             void *scratch, bool *done, hp_error *error)
{
    const hp_exr_picture *picture = &file->picture;
    hp_exr_packing packing = picture->packing;
    int64_t index =
        chunk.y / picture->chunk_height * hp_div_up(picture->width, picture->chunk_width) +
        chunk.x / picture->chunk_width;
    leader found;
    if (!read_leader(file, file->offsets[index], &found, error))
        return HP_EXR_FAILED;
    if (found.index != index || found.data.end > file->layout.size)
        return damaged(error, "a chunk is missing, or out of place");
    int64_t packed = found.data.end - found.data.first, bytes = 0;
    for (int c = 0; c < picture->stored.count; c++)
        bytes += channel_bytes(&picture->stored.at[c], chunk);
    if (packed > bytes || (packed < bytes && packing == HP_EXR_PLAIN))
        return damaged(error, "a chunk has the wrong size");
    /* A chunk that would not shrink is stored as it is. */
    *done = packed == bytes || packing == HP_EXR_RUNS || packing == HP_EXR_ZIP;
    if (!*done && packing == HP_EXR_OTHER)
        return HP_EXR_DECODED;
    if (!hp_input_read_all(file->input, found.data.first, samples, packed, error))
        return HP_EXR_FAILED;
    bool whole = packed == bytes          ? true
                 : packing == HP_EXR_ZIP  ? hp_exr_unzip(samples, packed, bytes, scratch)
                 : packing == HP_EXR_RUNS ? hp_exr_expand_runs(samples, packed, bytes, scratch)
                                          : dwa_is_whole(picture, chunk, samples, packed, scratch);
    return whole ? HP_EXR_DECODED : damaged(error, "a chunk cannot be decompressed");
}
