#include "arrays.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { BLANK = 0xff };

static int64_t sample_count(const halfpix_tensor *tensor)
{
    return (int64_t)halfpix_tensor_bytes(tensor) / (tensor->dtype.bits / 8);
}

/* The address of the sample that has this number in C order. */
static uint8_t *sample_at(const halfpix_tensor *tensor, int64_t number)
{
    int64_t offset = 0;
    for (int i = tensor->ndim - 1; i >= 0; number /= tensor->shape[i--])
        offset += number % tensor->shape[i] * tensor->strides[i];
    return (uint8_t *)tensor->data + tensor->byte_offset + offset * (tensor->dtype.bits / 8);
}

static void choose_strides(array *self, int row_rank, arrangement how, test_random *random)
{
    int rank = self->tensor.ndim, bytes = self->tensor.dtype.bits / 8, order[MAX_RANK] = {0};
    int fixed = how == WILD ? 0 : how == SHUFFLED || how == VAST ? row_rank : rank;
    for (int i = 0; i < rank; i++) { /* from the innermost axis */
        int other = i < fixed ? i : random_int(random, fixed, i);
        order[i] = order[other];
        order[other] = rank - 1 - i;
    }
    /* One of the two outermost axes, or the tensor would outgrow the address space. */
    int vast = how == VAST ? random_int(random, hp_max(row_rank, rank - 2), rank) : rank;
    int broadcast = how == BROADCAST ? random_int(random, 0, rank - 1) : rank;
    int64_t stride = 1, page = sysconf(_SC_PAGESIZE) / bytes;
    for (int i = 0; i < rank; i++) {
        if (how == FENCED && i == row_rank)
            stride = hp_round_up(stride, page) + page;
        else if (i == vast)
            stride += ((int64_t)random_int(random, 1, 9) << 30) / bytes / self->shape[order[i]];
        else if (how == WILD || ((how == PADDED || how == SHUFFLED) && i >= row_rank))
            stride += random_int(random, 0, 2);
        bool backwards = how == WILD && random_one_in(random, 2);
        self->strides[order[i]] = i == broadcast ? 0 : backwards ? -stride : stride;
        stride *= i == broadcast ? 1 : self->shape[order[i]];
    }
}

static void open_pages(array *self, const uint8_t *from, int64_t bytes)
{
    int64_t page = sysconf(_SC_PAGESIZE), at = from - self->mapping;
    uint8_t *start = self->mapping + at / page * page;
    uint8_t *end = self->mapping + hp_round_up(at + bytes, page);
    int last = self->open_count - 1;
    if (last >= 0 && start >= self->open[last].start && end <= self->open[last].end)
        return;
    assert_int_equal(mprotect(start, end - start, PROT_READ | PROT_WRITE), 0);
    memset(start, BLANK, end - start);
    self->open[self->open_count].start = start;
    self->open[self->open_count++].end = end;
}

void array_make(array *self, const halfpix_tensor *like, int row_rank, arrangement how,
                test_random *random)
{
    *self = (array){.tensor = *like};
    halfpix_tensor *tensor = &self->tensor;
    tensor->shape = memcpy(self->shape, like->shape, like->ndim * sizeof *like->shape);
    tensor->strides = self->strides;
    choose_strides(self, row_rank, how, random);

    int64_t bytes = like->dtype.bits / 8, page = sysconf(_SC_PAGESIZE);
    int64_t below = 0, span = bytes, row = 1;
    for (int i = 0; i < tensor->ndim; i++) {
        int64_t reach = self->strides[i] * (self->shape[i] - 1) * bytes;
        below -= hp_min(reach, 0);
        span += hp_max(reach, -reach);
        row *= i >= tensor->ndim - row_rank ? self->shape[i] : 1;
    }
    self->mapped_bytes = hp_round_up(span, page) + 3 * page;
    self->mapping = mmap(NULL, self->mapped_bytes, PROT_NONE,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    assert_true(self->mapping != MAP_FAILED);
    /* It mostly ends where a page does, and else starts where one does. */
    int64_t first = page + (random_one_in(random, 3) ? 0 : hp_round_up(span, page) - span);
    first += how == UNALIGNED;
    tensor->byte_offset = random_one_in(random, 2) ? 0 : first + below;
    tensor->data = self->mapping + first + below - tensor->byte_offset;

    int64_t count = sample_count(tensor);
    self->open = calloc(count / row, sizeof *self->open);
    if (how != FENCED && how != VAST)
        open_pages(self, self->mapping + first, span);
    else
        for (int64_t i = 0; i < count; i += row)
            open_pages(self, sample_at(tensor, i), row * bytes);
}

typedef enum { WRITE, READ, TAKE } direction;

static void move_samples(const halfpix_tensor *tensor, uint8_t *packed, direction way)
{
    int64_t bytes = tensor->dtype.bits / 8, count = sample_count(tensor);
    int64_t width = tensor->shape[tensor->ndim - 1];
    int64_t step = tensor->strides[tensor->ndim - 1] * bytes;
    int64_t run = step == bytes ? width : 1;
    for (int64_t first = 0; first < count; first += width) {
        uint8_t *line = sample_at(tensor, first);
        for (int64_t x = 0; x < width; x += run, packed += run * bytes) {
            uint8_t *place = line + x * step;
            memcpy(way == WRITE ? place : packed, way == WRITE ? packed : place, run * bytes);
            if (way == TAKE)
                memset(place, BLANK, run * bytes);
        }
    }
}

void array_write(const array *self, const void *packed)
{
    move_samples(&self->tensor, (void *)packed, WRITE);
}

void array_read(const array *self, void *packed)
{
    move_samples(&self->tensor, packed, READ);
}

void array_take(const array *self, void *packed)
{
    move_samples(&self->tensor, packed, TAKE);
}

bool array_is_blank(const array *self)
{
    for (int i = 0; i < self->open_count; i++) {
        const uint8_t *start = self->open[i].start;
        if (*start != BLANK || memcmp(start, start + 1, self->open[i].end - start - 1) != 0)
            return false;
    }
    return true;
}

void array_free(array *self)
{
    munmap(self->mapping, self->mapped_bytes);
    free(self->open);
}

void fill_randomly(const halfpix_tensor *tensor, test_random *random)
{
    uint8_t *bytes = tensor->data;
    size_t width = tensor->dtype.bits / 8, count = halfpix_tensor_bytes(tensor);
    for (size_t at = 0; at < count; at += width) {
        uint64_t bits = random_bits(random);
        memcpy(bytes + at, &bits, width);
        if (tensor->dtype.code == HALFPIX_BOOL)
            bytes[at] &= 1;
        if (tensor->dtype.code == HALFPIX_FLOAT) /* the sign stays, and the size is below 2 */
            bytes[at + width - 1] = (bytes[at + width - 1] & 0x80) | (width == 2 ? 0x3b : 0x3f);
    }
}
