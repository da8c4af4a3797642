#include "stride_cases.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { FOR_IMAGES, FOR_VOLUMES, FOR_BOTH };

static const struct {
    int suits;
    const char *text;
} steps[] = {
    {FOR_BOTH, "convert-fp16"},
    {FOR_BOTH, "convert-fp32"},
    {FOR_BOTH, "normalize --mean 0.4 --std 0.3 --clamp -1,1"},
    {FOR_BOTH, "combine --op multiply --with 0.75"},
    {FOR_BOTH, "pad --pad 2,3,1,4 --mode replicate --keep-type"},
    {FOR_BOTH, "pad --pad 3,0,2,1 --value 0.5"},
    {FOR_BOTH, "pad --pad 1 --mode circular"},
    {FOR_BOTH, "pad --pad 0 --keep-type"},
    {FOR_IMAGES, "pad --pad 5 --mode symmetric"},
    {FOR_IMAGES, "pad --pad -1,0,0,-1"},
    {FOR_IMAGES, "pad --pad 1 --channels gray"},
    {FOR_IMAGES, "pad --pad 0 --channels bgr"},
    {FOR_IMAGES, "resize --size 37x11 --mode nearest"},
    {FOR_IMAGES, "resize --size 19x5 --mode nearest --keep-type"},
    {FOR_IMAGES, "resize --size 5x3 --mode area"},
    {FOR_IMAGES, "resize --size 3x1 --mode lanczos"},
    {FOR_IMAGES, "resize --size 70x21 --mode bicubic"},
    {FOR_IMAGES, "resize --size 33x4 --mode bilinear --no-antialias"},
    {FOR_IMAGES, "resize --scale 1/2 --mode bilinear"},
    {FOR_IMAGES, "resize --scale 1/2 --mode area"},
    {FOR_IMAGES, "resize --scale 2 --mode bicubic"},
    {FOR_IMAGES, "resize --scale 1,2 --mode bilinear"},
    {FOR_IMAGES, "resize --scale 1/2,1 --mode bicubic"},
    {FOR_IMAGES, "resize --size 21x9 --linear"},
    {FOR_IMAGES, "resize --size 21x9 --exact pillow"},
    {FOR_IMAGES, "resize --size 45x6 --exact opencv"},
    {FOR_IMAGES, "resize --short 12 then crop --size 9x9 then normalize --mean 0.5 --std 2"},
    {FOR_IMAGES, "warp-grid --rotate 3 --mode bilinear"},
    {FOR_IMAGES, "warp-grid --rotate 100 --mode bicubic --padding border"},
    {FOR_IMAGES, "warp-grid --rotate 170 --mode nearest --padding circular"},
    {FOR_IMAGES, "warp-grid --affine 1.1,0,0,0,1.1,0 --size 50x9"},
    {FOR_IMAGES, "warp-grid --affine 7,2,0,3,5,0 --size 35x4 --padding reflect"},
    {FOR_IMAGES, "warp-grid --grid " GRID " then pad --pad -60,-60,-55,-55"},
    {FOR_IMAGES, "normalize --matrix 0.3,0.6,0.1;1,0,-1 --channels rgb"},
    {FOR_IMAGES, "flip --keep-type"},
    {FOR_IMAGES, "resize --size 16x8 --mode bilinear"},
    {FOR_VOLUMES, "resize --size 20x7x3 --mode trilinear"},
    {FOR_VOLUMES, "resize --size 9x4x2 --mode area"},
    {FOR_VOLUMES, "resize --size 35x5x4 --mode nearest"},
    {FOR_VOLUMES, "pad --pad 1,2,1,0,1,1 --mode replicate"},
};

/* The first four, which kernels work on in place, come up most. */
static const uint8_t types[][2] = {{HALFPIX_FLOAT, 32}, {HALFPIX_FLOAT, 16}, {HALFPIX_UINT, 8},
                                   {HALFPIX_UINT, 16},  {HALFPIX_UINT, 32},  {HALFPIX_UINT, 64},
                                   {HALFPIX_INT, 8},    {HALFPIX_INT, 16},   {HALFPIX_INT, 32},
                                   {HALFPIX_INT, 64},   {HALFPIX_FLOAT, 64}, {HALFPIX_BOOL, 8}};

typedef struct {
    test_random random;
    char text[300];
    int64_t shape[MAX_RANK];
    halfpix_tensor input;          /* in C order, without data */
    int in_row_rank, out_row_rank; /* 2 if the channels are last */
} test_case;

static void draw_case(test_case *self, size_t step)
{
    static const char *const stores[] = {"", "", "--dtype fp16", "--depth 8", "--depth 16"};
    test_random *random = &self->random;
    const char *text = steps[step].text;
    int suits = steps[step].suits;
    int rank = suits == FOR_VOLUMES ? 5 : random_int(random, 2, suits == FOR_BOTH ? 5 : 4);
    bool from_hwc = rank > 2 && random_one_in(random, 3);
    bool to_hwc = rank > 2 && random_one_in(random, 3);
    bool large = rank < 5 && random_one_in(random, 16); /* enough for several bands */
    int64_t *size = self->shape, channels = random_int(random, 1, 4);
    if (rank > 3)
        *size++ = random_int(random, 1, 3);
    if (rank > 2 && !from_hwc)
        *size++ = channels;
    if (rank > 4)
        *size++ = random_int(random, 1, 3);
    *size++ = random_int(random, 2, large ? 90 : 12);
    *size++ = random_int(random, 2, large ? 300 : 70);
    if (from_hwc)
        *size = channels;
    const uint8_t *type = types[random_int(random, 0, random_one_in(random, 4) ? 11 : 3)];
    if (strstr(text, "--exact"))
        type = types[2];
    self->input =
        (halfpix_tensor){NULL, {HALFPIX_CPU, 0}, rank, {type[0], type[1], 1}, self->shape};
    self->in_row_rank = 1 + from_hwc;
    self->out_row_rank = 1 + to_hwc;
    bool has_type = strstr(text, "--keep-type") || strstr(text, "convert-");
    snprintf(self->text, sizeof self->text, "%s --input-layout %s --layout %s %s", text,
             from_hwc ? "hwc" : "chw", to_hwc ? "hwc" : "chw",
             has_type ? "" : RANDOM_PICK(random, stores));
}

/* Turns the channels of a tensor from being its last axis to their usual place, or back. */
static void permute(halfpix_tensor *tensor, bool to_last)
{
    int first = tensor->ndim > 3, last = tensor->ndim - 1;
    for (int i = 0; i < last - first; i++) {
        int at = to_last ? first + i : last - 1 - i;
        int64_t *both[] = {tensor->shape, tensor->strides};
        for (size_t j = 0; j < COUNT(both) && both[j]; j++) {
            int64_t kept = both[j][at];
            both[j][at] = both[j][at + 1];
            both[j][at + 1] = kept;
        }
    }
}

/* Back ends may differ in the sign and payload of a NaN that arithmetic makes. */
static void make_nans_alike(const halfpix_tensor *tensor)
{
    size_t bytes = tensor->dtype.bits / 8;
    uint32_t infinity = bytes == 2 ? 0x7c00 : 0x7f800000, size = bytes == 2 ? 0x7fff : 0x7fffffff;
    if (tensor->dtype.code != HALFPIX_FLOAT || bytes > sizeof infinity)
        return;
    for (size_t at = 0; at < halfpix_tensor_bytes(tensor); at += bytes) {
        uint32_t bits = 0;
        memcpy(&bits, (uint8_t *)tensor->data + at, bytes);
        if ((bits & size) > infinity)
            memcpy((uint8_t *)tensor->data + at, &size, bytes);
    }
}

/* Returns false if the chain does not suit the input that was drawn. */
static bool check_case(halfpix_context *context, const strided_runner *runner, uint64_t seed,
                       size_t step)
{
    test_case test = {.random = {seed}};
    draw_case(&test, step);
    halfpix_chain *chain = parse(context, test.text);
    arrangement in_how = random_int(&test.random, 0, BROADCAST);
    arrangement out_how = random_int(&test.random, 0, BROADCAST - 1);
    array in, out;
    /* A shape with the channels first may be a view of interleaved pixels. */
    if (test.in_row_rank == 1 && test.input.ndim > 2 && random_one_in(&test.random, 3)) {
        permute(&test.input, true);
        array_make(&in, &test.input, 2, in_how, &test.random);
        permute(&test.input, false);
        permute(&in.tensor, false);
    } else {
        array_make(&in, &test.input, test.in_row_rank, in_how, &test.random);
    }
    test.input.data = malloc(halfpix_tensor_bytes(&test.input));
    fill_randomly(&test.input, &test.random);
    array_write(&in, test.input.data);
    array_read(&in, test.input.data); /* a broadcast keeps only some */

    halfpix_tensor *want;
    halfpix_status status =
        halfpix_run(context, chain, &(halfpix_input){.tensor = &test.input}, &want);
    if (status == HALFPIX_OK) {
        array_make(&out, want, test.out_row_rank, out_how, &test.random);
        runner->run_into(context, chain, &in, &out);
        halfpix_tensor got = *want;
        got.data = malloc(halfpix_tensor_bytes(want));
        array_take(&out, got.data);
        if (runner->other_back_end) {
            make_nans_alike(&got);
            make_nans_alike(want);
        }
        if (!same(&got, want) || !array_is_blank(&out))
            fail_msg("seed %ju, arrangements %d to %d: %s by %s", (uintmax_t)seed, in_how, out_how,
                     same(&got, want) ? "a gap was written" : "wrong samples", test.text);
        free(got.data);
        array_free(&out);
    } else {
        expect(context, status, HALFPIX_BAD_INPUT, "");
    }
    halfpix_tensor_free(want);
    free(test.input.data);
    array_free(&in);
    halfpix_chain_free(chain);
    return status == HALFPIX_OK;
}

void check_stride_cases(const strided_runner *runner, long rounds, uint64_t seed)
{
    const char *effort = getenv("HALFPIX_TEST_EFFORT");
    rounds *= effort ? strtol(effort, NULL, 10) : 1;
    halfpix_context *contexts[] = {halfpix_context_new(1), halfpix_context_new(3)};
    for (size_t step = 0; step < COUNT(steps); step++) {
        long ran = 0;
        for (long i = 0; i < rounds; i++)
            ran += check_case(contexts[i % 2], runner, seed + i * COUNT(steps) + step, step);
        if (ran < rounds / 3)
            fail_msg("only %ld cases suit %s", ran, steps[step].text);
    }
    halfpix_context_free(contexts[0]);
    halfpix_context_free(contexts[1]);
}
