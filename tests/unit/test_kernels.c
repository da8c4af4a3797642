/* Holds every kernel table that this processor runs against the scalar one, plan by plan.
 *
 *     test_kernels [CASES [FIRST_SEED [TABLE [BASELINE]]]]
 *
 * It prints TAP itself and links only lib/core, lib/plan and lib/cpu, so that it cross-compiles
 * with no other library. The digests of the results are the same on every machine. With TABLE, only
 * that one is checked, against BASELINE if given, and it is a failure if the processor lacks
 * either. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "run.h"

enum { DEFAULT_CASES = 400, MOST_REPORTS = 5 };

static const hp_kernels *tables[HP_MAX_KERNEL_TABLES];
static int table_count;
static const hp_kernels *baseline = &hp_kernels_scalar;

typedef struct {
    uint64_t digest;
    int faults[HP_MAX_KERNEL_TABLES];
} outcome;

/* The baseline itself takes part too, since the bands and the layout of the output differ. */
static void check_case(test_family family, uint64_t seed, outcome *result)
{
    test_case test;
    case_draw(&test, family, seed, SAMPLES_WILD);
    hp_view in = test.input;
    for (int i = 0; i < test.chain.count; i++) {
        const hp_plan *plan = &test.chain.plans[i];
        int64_t wanted_tally = 0;
        hp_view want = run_plan(&test.pool, plan, baseline, &in, false, &wanted_tally);
        for (int t = 0; t < table_count; t++) {
            int64_t tally = 0;
            hp_view got = run_plan(&test.pool, plan, tables[t], &in, true, &tally);
            const char *fault = !view_gaps_intact(&got) ? "it wrote between the rows"
                                : tally != wanted_tally ? "the tallies differ"
                                                        : views_differ(&got, &want);
            if (fault && result->faults[t]++ < MOST_REPORTS)
                printf("# %s, seed %" PRIu64 ", plan %d of kind %d on %s: %s\n",
                       family_names[family], seed, i, plan->kind, tables[t]->name, fault);
        }
        result->digest += (uint64_t)wanted_tally;
        in = want;
    }
    result->digest = view_digest(&in, result->digest);
    pool_free(&test.pool);
}

static const hp_kernels *find_table(const char *name)
{
    int t = 0;
    while (t < table_count && strcmp(tables[t]->name, name) != 0)
        t++;
    require(t < table_count, &(hp_error){.text = "this processor does not run that table"});
    return tables[t];
}

int main(int argc, char **argv)
{
    uint64_t cases = argc > 1 ? strtoull(argv[1], NULL, 10) : DEFAULT_CASES;
    uint64_t first = argc > 2 ? strtoull(argv[2], NULL, 10) : 0;
    setvbuf(stdout, NULL, _IOLBF, 0);
    table_count = hp_kernels_usable(tables);
    require(cases > 0 && argc <= 5,
            &(hp_error){.text = "usage: test_kernels [CASES [FIRST_SEED [TABLE [BASELINE]]]]"});
    if (argc > 4)
        baseline = find_table(argv[4]);
    if (argc > 3) {
        tables[0] = find_table(argv[3]);
        table_count = 1;
    }

    printf("1..%d\n", FAMILIES * table_count);
    int number = 0, faults = 0;
    for (test_family family = 0; family < FAMILIES; family++) {
        outcome result = {0};
        for (uint64_t seed = first; seed < first + cases; seed++)
            check_case(family, seed, &result);
        for (int t = 0; t < table_count; t++) {
            printf("%s %d - %s on %s\n", result.faults[t] ? "not ok" : "ok", ++number,
                   family_names[family], tables[t]->name);
            faults += result.faults[t];
        }
        printf("# digest of %s: %016" PRIx64 "\n", family_names[family], result.digest);
    }
    return faults ? EXIT_FAILURE : EXIT_SUCCESS;
}
