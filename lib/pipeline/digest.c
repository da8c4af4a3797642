#include "pipeline/digest.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <xxhash.h>

#include "codecs/array/spans.h"
#include "core/strided.h"

enum { BLOCK_BYTES = 4096, CANONICAL_NAN = 0x7fc00000, CANONICAL_HALF_NAN = 0x7e00 };

typedef union {
    uint8_t bytes[BLOCK_BYTES];
    uint16_t halves[BLOCK_BYTES / 2];
    uint32_t floats[BLOCK_BYTES / 4];
    uint64_t doubles[BLOCK_BYTES / 8];
} block_data;

/* A block of which only parts have come. */
typedef struct open_block {
    struct open_block *next; /* in its bucket, or among the spare ones */
    int64_t index, filled;
    block_data data;
} open_block;

struct hp_digest {
    hp_type type;
    hp_dims dims;
    bool by_channel;
    int64_t bytes;

    pthread_mutex_t lock; /* guards the rest */
    XXH128_hash_t sum;
    open_block **buckets, *spare;
    int64_t bucket_count;
    hp_arena blocks; /* its own, since codecs may use the caller's on other threads */
};

hp_digest *hp_digest_start(const hp_tensor *tensor, const hp_dims *dims, bool by_channel,
                           hp_arena *arena, hp_error *error)
{
    int64_t bytes = hp_mul(hp_dims_count(dims), hp_type_bytes(tensor->type));
    int64_t buckets = 2 * hp_min(tensor->shape.c * tensor->shape.d, bytes / BLOCK_BYTES) + 1;
    hp_digest *digest = hp_arena_alloc(arena, 1, sizeof *digest, error);
    if (!digest)
        return NULL;
    *digest = (hp_digest){.type = tensor->type,
                          .dims = *dims,
                          .by_channel = by_channel && tensor->interleaved,
                          .bytes = bytes,
                          .lock = PTHREAD_MUTEX_INITIALIZER,
                          .buckets = hp_arena_zeroed(arena, buckets, sizeof(open_block *), error),
                          .bucket_count = buckets};
    return digest->buckets ? digest : NULL;
}

/* All of the block, since loops of a fixed length vectorise; what is past its end goes unused. */
static void make_nans_equal(hp_type type, block_data *data)
{
    if (type == HP_F32)
        for (int i = 0; i < HP_COUNT(data->floats); i++)
            data->floats[i] = (int32_t)(data->floats[i] & 0x7fffffff) > 0x7f800000
                                  ? CANONICAL_NAN
                                  : data->floats[i];
    if (type == HP_F16)
        for (int i = 0; i < HP_COUNT(data->halves); i++)
            data->halves[i] =
                (data->halves[i] & 0x7fff) > 0x7c00 ? CANONICAL_HALF_NAN : data->halves[i];
    if (type == HP_BF16)
        for (int i = 0; i < HP_COUNT(data->halves); i++)
            data->halves[i] =
                (data->halves[i] & 0x7fff) > 0x7f80 ? CANONICAL_NAN >> 16 : data->halves[i];
    if (type == HP_F64)
        for (int i = 0; i < HP_COUNT(data->doubles); i++)
            if ((data->doubles[i] & INT64_MAX) > UINT64_C(0x7ff0000000000000))
                data->doubles[i] = UINT64_C(0x7ff8000000000000);
}

static open_block **find_block(hp_digest *digest, int64_t index, hp_error *error)
{
    uint64_t bucket = XXH3_64bits(&index, sizeof index) % (uint64_t)digest->bucket_count;
    open_block **link = &digest->buckets[bucket];
    while (*link && (*link)->index != index)
        link = &(*link)->next;
    if (*link)
        return link;
    open_block *block = digest->spare;
    if (block)
        digest->spare = block->next;
    else if (!(block = hp_arena_zeroed(&digest->blocks, 1, sizeof *block, error)))
        return NULL;
    block->next = NULL;
    block->index = index;
    block->filled = 0;
    *link = block;
    return link;
}

static void close_block(hp_digest *digest, open_block **link)
{
    open_block *block = *link;
    make_nans_equal(digest->type, &block->data);
    XXH128_hash_t hash = XXH3_128bits_withSeed(&block->data, block->filled, block->index);
    digest->sum.low64 += hash.low64;
    digest->sum.high64 += hash.high64 + (digest->sum.low64 < hash.low64);
    *link = block->next;
    block->next = digest->spare;
    digest->spare = block;
}

/* Adds `count` samples, `stride` bytes apart, that start at index `first` of the array. */
static bool add_samples(hp_digest *digest, int64_t first, const uint8_t *from, int64_t count,
                        int64_t stride, hp_error *error)
{
    int bytes = hp_type_bytes(digest->type);
    while (count > 0) {
        int64_t index = first * bytes / BLOCK_BYTES, offset = first * bytes % BLOCK_BYTES;
        int64_t part = hp_min(count, (BLOCK_BYTES - offset) / bytes);
        open_block **link = find_block(digest, index, error);
        if (!link)
            return false;
        hp_copy_samples((*link)->data.bytes + offset, bytes, from, stride, part, bytes);
        (*link)->filled += part * bytes;
        if ((*link)->filled == hp_min(BLOCK_BYTES, digest->bytes - index * BLOCK_BYTES))
            close_block(digest, link);
        first += part;
        from += part * stride;
        count -= part;
    }
    return true;
}

static bool add_span(void *context, int64_t first, void *samples, int64_t count, hp_error *error)
{
    hp_digest *digest = context;
    return add_samples(digest, first, samples, count, hp_type_bytes(digest->type), error);
}

static bool add_by_channel(hp_digest *digest, const hp_view *view, hp_range rows, hp_error *error)
{
    hp_shape shape = view->tensor.shape;
    int64_t bytes = hp_type_bytes(digest->type), planes = shape.c * shape.d;
    for (int64_t row = rows.first; row < rows.end; row++) {
        for (int64_t plane = 0; plane < planes; plane++) {
            int64_t first = ((row / shape.h * planes + plane) * shape.h + row % shape.h) * shape.w;
            const uint8_t *from = hp_view_row(view, plane % shape.d, row) + plane / shape.d * bytes;
            if (!add_samples(digest, first, from, shape.w, shape.c * bytes, error))
                return false;
        }
    }
    return true;
}

bool hp_digest_add(hp_digest *digest, const hp_view *view, hp_range rows, hp_error *error)
{
    hp_span_mover mover = {add_span, digest, false, hp_dims_count(&digest->dims)};
    pthread_mutex_lock(&digest->lock);
    bool ok = digest->by_channel ? add_by_channel(digest, view, rows, error)
                                 : hp_spans_move(&mover, view, rows, error);
    pthread_mutex_unlock(&digest->lock);
    return ok;
}

static hp_digest_string hexadecimal(XXH128_hash_t hash)
{
    hp_digest_string string;
    snprintf(string.text, sizeof string.text, "%016" PRIx64 "%016" PRIx64, (uint64_t)hash.high64,
             (uint64_t)hash.low64);
    return string;
}

hp_digest_string hp_digest_finish(hp_digest *digest)
{
    enum { LONGEST_SIZE = 21, LONGEST_REST = 64 };
    char text[HP_MAX_RANK * LONGEST_SIZE + LONGEST_REST];
    int length = snprintf(text, sizeof text, "%s", hp_type_name(digest->type));
    for (int i = 0; i < digest->dims.rank; i++)
        length += snprintf(text + length, sizeof text - length, " %" PRId64, digest->dims.size[i]);
    length += snprintf(text + length, sizeof text - length, " %s", hexadecimal(digest->sum).text);
    hp_arena_free(&digest->blocks);
    return hexadecimal(XXH3_128bits(text, length));
}

hp_digest_string hp_digest_join(hp_digest_string earlier, hp_digest_string last)
{
    char text[2 * sizeof last.text];
    int length = snprintf(text, sizeof text, "%s %s", earlier.text, last.text);
    return hexadecimal(XXH3_128bits(text, length));
}
