/* There are too many pairs to run them all. A few framings meet every resampler, and then the best
 * of each kind meets all of the other, for as long as that brings an improvement. */
#include "explain/search.h"

#include <math.h>

enum { LEADING_FRAMINGS = 3, MOST_ROUNDS = 3 };
enum { ENOUGH_PIXELS = 1 << 15 }; /* for all fits but the last */
#define ALL_BUT_EXPLAINED 1e-4    /* the share of the variance that is then left */

typedef struct {
    const hp_trial_context *context;
    const hp_target *target;
    hp_shortlist framings;
    hp_strided result; /* has room for the whole target */
    int64_t stride;    /* a fit looks at one pixel in this many */
    bool tried[HP_SHORTLIST][HP_RESAMPLERS];
    hp_finding best;
    int best_framing;
} search;

hp_phrase hp_finding_steps(const hp_finding *finding, const hp_target *target)
{
    const hp_framing *framing = &finding->framing;
    hp_phrase steps = {0};
    if (hp_framing_resizes(framing))
        hp_phrase_add(&steps, "resize %s %s then ", framing->rule, finding->resampler->words);
    if (framing->frame == HP_FRAME_CROP || framing->frame == HP_FRAME_CROP_DOWN)
        hp_phrase_add(&steps, "%s then ", hp_frame_step(framing->frame, target).text);
    return steps;
}

static hp_fit fit_result(const search *self, const hp_framing *framing)
{
    const hp_target *target = self->target;
    const float *samples = (const float *)(const void *)self->result.data;
    int64_t height = self->result.dims.size[1], width = self->result.dims.size[2];
    int64_t top = hp_framing_content(framing, target, HP_AXIS_H).first;
    int64_t left = hp_framing_content(framing, target, HP_AXIS_W).first;
    /* Nearest resizes may differ in one row or column alone, so some of each must be seen. */
    int64_t stride = hp_min(self->stride, hp_min(width, height));
    hp_sums sums = {0};
    for (int64_t y = 0; y < height; y++) {
        for (int64_t x = y % stride; x < width; x += stride) {
            double guess[HP_COLOURS] = {0};
            for (int c = 0; c < target->channels; c++)
                guess[c] = samples[(c * height + y) * width + x];
            hp_sums_add(&sums, target, top + y, left + x, guess);
        }
    }
    return hp_fit_of(&sums, target->channels);
}

static bool try_pair(search *self, int framing, int resampler)
{
    hp_finding finding = {self->framings.at[framing], &hp_resamplers[resampler]};
    bool *tried = &self->tried[framing][hp_framing_resizes(&finding.framing) ? resampler : 0];
    if (*tried || !hp_fit_beats(0, self->best.fit.unexplained))
        return true;
    *tried = true;
    hp_phrase words = hp_finding_steps(&finding, self->target);
    hp_phrase_add(&words, "convert-fp32");
    if (!hp_trial_run(self->context, words.text, hp_picture_source(finding.framing.picture),
                      &self->result))
        return false;
    finding.fit = fit_result(self, &finding.framing);
    if (hp_fit_beats(finding.fit.unexplained, self->best.fit.unexplained)) {
        self->best = finding;
        self->best_framing = framing;
    }
    return true;
}

static bool try_resamplers(search *self, int framing)
{
    for (int resampler = 0; resampler < HP_RESAMPLERS; resampler++)
        if (!try_pair(self, framing, resampler))
            return false;
    return true;
}

static bool try_framings(search *self, int resampler)
{
    for (int framing = 0; framing < self->framings.count; framing++)
        if (!try_pair(self, framing, resampler))
            return false;
    return true;
}

/* Two libraries may differ in only a few samples, which the fits so far may have skipped. */
static bool look_closely(search *self)
{
    if (self->stride == 1 || self->best.fit.unexplained > ALL_BUT_EXPLAINED)
        return true;
    int favourite = (int)(self->best.resampler - hp_resamplers);
    self->stride = 1;
    self->best.fit.unexplained = INFINITY;
    memset(self->tried, 0, sizeof self->tried);
    return try_pair(self, self->best_framing, favourite) &&
           try_resamplers(self, self->best_framing);
}

bool hp_search(hp_finding *best, const hp_trial_context *context, const hp_picture *pictures,
               int count, const hp_target *target)
{
    search self = {context, target, .best.fit.unexplained = INFINITY};
    self.stride = hp_div_up(target->side[HP_AXIS_W] * target->side[HP_AXIS_H], ENOUGH_PIXELS);
    self.result.data =
        hp_arena_alloc(context->arena, hp_dims_count(&target->dims), sizeof(float), context->error);
    bool ok = self.result.data;
    for (int i = 0; ok && i < count; i++)
        ok = hp_framings_rank(&self.framings, context, &pictures[i], target);
    /* Squashing suits any size within the limits, and the error then says which is passed. */
    ok = ok && self.framings.count > 0;
    for (int i = 0; ok && i < hp_min(self.framings.count, LEADING_FRAMINGS); i++)
        ok = try_resamplers(&self, i);
    for (int i = 0; ok && i < HP_RESAMPLERS; i++)
        ok = !hp_resamplers[i].shifts || try_framings(&self, i);
    for (int round = 0; ok && round < MOST_ROUNDS; round++)
        ok = try_framings(&self, (int)(self.best.resampler - hp_resamplers)) &&
             try_resamplers(&self, self.best_framing);
    ok = ok && look_closely(&self);
    *best = self.best;
    return ok;
}
