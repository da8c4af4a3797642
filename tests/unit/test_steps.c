/* Every step, on random shapes, types and options, against its double-precision version. */
#include "checks.h"

static bool is_exact_on_any_sample(test_family family)
{
    return family == FAMILY_PAD || family == FAMILY_EXACT || family == FAMILY_CROP ||
           family == FAMILY_COMBINE || family == FAMILY_CONVERT || family == FAMILY_ORIENT ||
           family == FAMILY_FLIP || family == FAMILY_PATCHIFY || family == FAMILY_TILE;
}

static void matches_its_reference(void **state)
{
    test_family family = *(test_family *)*state;
    bool many_options = family == FAMILY_RESIZE || family == FAMILY_WARP;
    for (uint64_t seed = 0; seed < case_count(many_options ? 1500 : 400); seed++) {
        test_case test;
        case_draw(&test, family, seed,
                  is_exact_on_any_sample(family) ? SAMPLES_WILD : SAMPLES_FINITE);
        check_against_reference(&test, seed);
    }
}

int main(void)
{
    test_family families[FAMILY_CHAIN];
    struct CMUnitTest tests[FAMILY_CHAIN];
    for (test_family family = 0; family < FAMILY_CHAIN; family++) {
        families[family] = family;
        tests[family] = (struct CMUnitTest){family_names[family], matches_its_reference,
                                            .initial_state = &families[family]};
    }
    return cmocka_run_group_tests(tests, NULL, NULL);
}
