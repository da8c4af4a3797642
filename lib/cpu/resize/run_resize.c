/* Runs a resize in the order of passes that its plan sets. */
#include "cpu/resize/horizontal_first.h"
#include "cpu/resize/vertical_first.h"
#include "cpu/runners.h"

static bool filters_first(const hp_resize_plan *resize)
{
    return !resize->vertical_first && !resize->x.copies;
}

bool hp_cpu_prepare_resize(hp_cpu_plan *cpu, hp_arena *arena, hp_error *error)
{
    return filters_first(&cpu->plan->resize) ? hp_horizontal_first_prepare(cpu, arena, error)
                                             : hp_vertical_first_prepare(cpu, arena, error);
}

int64_t hp_cpu_run_resize(const hp_cpu_plan *cpu, const hp_band *band)
{
    if (filters_first(&cpu->plan->resize))
        hp_horizontal_first_run(cpu, band);
    else
        hp_vertical_first_run(cpu, band);
    return 0;
}
