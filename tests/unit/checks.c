#include "checks.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "reference.h"

uint64_t case_count(int usual)
{
    const char *effort = getenv("HALFPIX_TEST_EFFORT");
    return usual * (effort ? hp_max(strtol(effort, NULL, 10), 1) : 1);
}

void check_same(const hp_view *got, const hp_view *want, const char *what, uint64_t seed)
{
    const char *fault = views_differ(got, want);
    if (fault)
        fail_msg("%s, seed %" PRIu64 ": %s", what, seed, fault);
}

/* The result of a case's first step, by reference.h. */
static ref_tensor expected_result(test_case *test)
{
    const test_step *step = &test->steps[0];
    ref_tensor in = ref_load(test);
    switch (step->family) {
    case FAMILY_PAD:
        return ref_pad(test, step->pad, in);
    case FAMILY_CROP:
        return ref_crop(test, &step->crop, in);
    case FAMILY_FLIP:
        return ref_flip(test, &step->flip, in);
    case FAMILY_PATCHIFY:
        return ref_patchify(test, &step->patches, in);
    case FAMILY_TILE:
        return ref_tile(test, &step->tile, in);
    case FAMILY_STITCH:
        return ref_stitch(test, &step->stitch, in);
    case FAMILY_FIELD:
        return ref_resize_field(test, &step->resize, in);
    case FAMILY_NORMALIZE:
        return ref_normalize(test, &step->normalize, in);
    case FAMILY_COMBINE:
        return ref_combine(test, &step->combine, in);
    case FAMILY_CONVERT:
        return ref_convert(&step->convert, in);
    case FAMILY_ORIENT:
        return ref_orient(test, step->orientation, in);
    case FAMILY_CHANNELS:
        return ref_channels(test, step->channels, in);
    case FAMILY_FILL:
        return ref_fill(&step->fill, in);
    case FAMILY_FLATTEN:
        return ref_flatten(test, in);
    default:
        return ref_blend(test, step, in);
    }
}

/* What the output holds for an exact result. Every rounding here keeps values in order. */
static double as_stored(const test_case *test, double value)
{
    hp_type type = test->chain.tensor.type;
    bool flattened = test->steps[0].family == FAMILY_FLATTEN; /* straight from fp32 to the output */
    value = (float)value;
    if (type == HP_F16 || (test->chain.dtype == HP_F16 && !flattened))
        value = ref_half(value);
    double largest = type == HP_U8 ? 255 : 65535;
    return hp_type_is_levels(type)
               ? ref_quantize(value, test->start.unscaled ? 1 : largest, largest)
               : value;
}

static bool matches(const test_case *test, double got, ref_sample want)
{
    if (want.slack == INFINITY)
        return true;
    if (want.slack > 0)
        return got >= as_stored(test, want.value - want.slack) &&
               got <= as_stored(test, want.value + want.slack);
    double exact = as_stored(test, want.value);
    if (isnan(exact))
        return isnan(got);
    /* The minimum or maximum of two zeros may be either. */
    test_family family = test->steps[0].family;
    bool any_zero = family == FAMILY_NORMALIZE || family == FAMILY_COMBINE;
    return got == exact && (any_zero || !signbit(got) == !signbit(exact));
}

void check_against_reference(test_case *test, uint64_t seed)
{
    const char *what = family_names[test->steps[0].family];
    hp_view got = run_case(test, fastest_kernels());
    ref_tensor want = expected_result(test);
    assert_memory_equal(&got.tensor.shape, &want.shape, sizeof want.shape);
    FOR_EACH_PLACE (at, want.shape) {
        ref_sample sample = *ref_at(&want, at);
        if (!matches(test, view_get(&got, at), sample))
            fail_msg("%s, seed %" PRIu64 ": channel %" PRId64 " at %" PRId64 ",%" PRId64
                     " is %.9g, not %.9g (from %.9g +- %.3g)",
                     what, seed, at.c, at.x, at.y, view_get(&got, at),
                     as_stored(test, sample.value), sample.value, sample.slack);
    }
    pool_free(&test->pool);
}

hp_view finish_case(test_case *test)
{
    case_store(test, test->chain.dtype, false);
    return run_case(test, fastest_kernels());
}

void case_begin_row(test_case *test, const float *samples, int count)
{
    case_begin(test, (hp_chain){.tensor.shape = {1, 1, 1, 1, count}}, 0);
    FOR_EACH_PLACE (at, test->input.tensor.shape)
        view_set(&test->input, at, samples[at.x]);
}
