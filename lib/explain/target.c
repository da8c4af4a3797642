#include "explain/target.h"

#include <math.h>
#include <string.h>

static bool read_axes(hp_target *target, bool channels_last)
{
    int rank = target->dims.rank;
    if (rank < 2 || rank > 4 || (rank == 2 && channels_last))
        return false;
    hp_shape shape = hp_shape_from_dims(&target->dims, channels_last);
    if (shape.n != 1 || (shape.c != 1 && shape.c != HP_COLOURS) || hp_shape_count(&shape) == 0)
        return false;
    target->channels_last = channels_last;
    target->channels = (int)shape.c;
    target->side[HP_AXIS_W] = shape.w;
    target->side[HP_AXIS_H] = shape.h;
    return true;
}

static int find_readings(hp_target targets[2], const hp_job *job, hp_error *error)
{
    int count = 0;
    for (int channels_last = 0; channels_last <= 1; channels_last++) {
        targets[count] = (hp_target){.dims = job->dims, .type = job->reader.tensor.type};
        count += read_axes(&targets[count], channels_last);
    }
    if (count == 0)
        hp_error_set(error, NULL,
                     "its shape %s is not that of one picture with 1 or 3 channels; "
                     "save one item as (C, H, W) or (H, W, C)",
                     hp_dims_text(&job->dims).text);
    return count;
}

static bool take_samples(hp_target *target, const hp_strided *array, hp_error *error)
{
    target->samples = (const float *)(const void *)array->data;
    uint32_t used_bits = 0;
    for (int64_t i = hp_dims_count(&target->dims); i-- > 0;) {
        uint32_t bits;
        memcpy(&bits, &target->samples[i], sizeof bits);
        used_bits |= bits;
        double magnitude = fabsf(target->samples[i]);
        if (!isfinite(magnitude))
            return hp_fail(error, "it has a NaN or an infinity, which no usual preparation of an "
                                  "image makes; look for a division by 0 or an overflow");
        if (magnitude > target->largest)
            target->largest = magnitude;
    }
    /* bf16 lacks the last 16 bits of a float, and fp16 the last 13. */
    target->narrow = !(used_bits & 0xffff) ? HP_BF16 : !(used_bits & 0x1fff) ? HP_F16 : HP_F32;
    return true;
}

int hp_targets_load(hp_target targets[2], const hp_trial_context *context, hp_source source)
{
    hp_trial trial;
    hp_strided array = {0};
    int count = hp_trial_plan(&trial, context, "convert-fp32 --unscaled", source)
                    ? find_readings(targets, &trial.job, context->error)
                    : 0;
    bool ok = count && hp_trial_store(&trial, &array);
    hp_trial_close(&trial);
    for (int i = 0; ok && i < count; i++)
        ok = take_samples(&targets[i], &array, context->error);
    return ok ? count : 0;
}
