#include "explain/framing.h"

#include <inttypes.h>
#include <math.h>

#include "explain/fit.h"

enum { PROBES = 40 };        /* pixels compared along each axis, to rank a framing */
enum { MOST_CROPPED = 256 }; /* pixels of the short side */

typedef struct {
    hp_shortlist *list;
    const hp_trial_context *context;
    const hp_picture *picture;
    const hp_target *target;
    bool failed;
} ranking;

hp_range hp_framing_content(const hp_framing *framing, const hp_target *target, hp_axis axis)
{
    int64_t at = framing->at[axis];
    return (hp_range){hp_max(at, 0), hp_min(at + framing->size[axis], target->side[axis])};
}

/* If there is any padding, the bottom right pixel is part of it. */
double hp_framing_padding(const hp_target *target, int channel)
{
    return hp_target_at(target, channel, target->side[HP_AXIS_H] - 1, target->side[HP_AXIS_W] - 1);
}

bool hp_framing_resizes(const hp_framing *framing)
{
    return memcmp(framing->size, framing->picture->side, sizeof framing->size) != 0;
}

hp_phrase hp_frame_step(hp_framing_kind frame, const hp_target *target)
{
    hp_phrase step = {0};
    if (frame != HP_FRAME_WHOLE)
        hp_phrase_add(&step, "%s %" PRId64 "x%" PRId64 "%s",
                      frame >= HP_FRAME_PAD ? "pad --to" : "crop --size", target->side[HP_AXIS_W],
                      target->side[HP_AXIS_H],
                      frame == HP_FRAME_CROP_DOWN      ? " --round down"
                      : frame == HP_FRAME_PAD_TOP_LEFT ? " --anchor top-left"
                                                       : "");
    return step;
}

/* A column or row of the target, and the two of the sketch that it lies between. */
typedef struct {
    int64_t at, before, after;
    double share; /* of `after` */
} probe;

static int place_probes(const hp_framing *framing, const hp_target *target, hp_axis axis,
                        probe probes[PROBES])
{
    hp_range content = hp_framing_content(framing, target, axis);
    int64_t length = content.end - content.first,
            side = framing->picture->sketch.dims.size[2 - axis];
    int64_t count = hp_min(length, PROBES);
    double step = (double)side / (double)framing->size[axis];
    for (int64_t i = 0; i < count; i++) {
        int64_t at = content.first + (2 * i + 1) * length / (2 * count);
        double position = fmax(((double)(at - framing->at[axis]) + 0.5) * step - 0.5, 0);
        int64_t before = (int64_t)position;
        probes[i] = (probe){at, before, hp_min(before + 1, side - 1), position - (double)before};
    }
    return (int)count;
}

static double between(const float *row, const probe *x)
{
    return row[x->before] * (1 - x->share) + row[x->after] * x->share;
}

static double estimate_misfit(const hp_framing *framing, const hp_target *target)
{
    const hp_strided *sketch = &framing->picture->sketch;
    int64_t height = sketch->dims.size[1], width = sketch->dims.size[2];
    probe columns[PROBES], rows[PROBES];
    int across = place_probes(framing, target, HP_AXIS_W, columns);
    int down = place_probes(framing, target, HP_AXIS_H, rows);
    hp_sums sums = {0};
    for (const probe *y = rows; y < rows + down; y++) {
        for (const probe *x = columns; x < columns + across; x++) {
            double guess[HP_COLOURS] = {0};
            for (int c = 0; c < target->channels; c++) {
                const float *plane = (const float *)(const void *)sketch->data + c * height * width;
                guess[c] = between(plane + y->before * width, x) * (1 - y->share) +
                           between(plane + y->after * width, x) * y->share;
            }
            hp_sums_add(&sums, target, y->at, x->at, guess);
        }
    }
    return hp_fit_of(&sums, target->channels).unexplained;
}

/* Plans the steps to see where the picture goes. False if they do not give the target's size. */
static bool locate(ranking *self, hp_framing *framing)
{
    hp_phrase words = {0};
    hp_phrase_add(&words, "resize --mode nearest %s%s%s", framing->rule,
                  framing->frame ? " then " : "", hp_frame_step(framing->frame, self->target).text);
    hp_trial trial;
    bool ok = hp_trial_plan(&trial, self->context, words.text, hp_picture_source(self->picture));
    self->failed |= !ok && self->context->error->out_of_memory;
    hp_chain *chain = &trial.job.chain;
    for (hp_axis axis = HP_AXIS_W; ok && axis <= HP_AXIS_H; axis++) {
        ok = *hp_shape_axis(&chain->tensor.shape, axis) == self->target->side[axis];
        const double *move = chain->description.matrix.at[axis];
        framing->size[axis] = llrint(move[axis] * (double)self->picture->side[axis]);
        framing->at[axis] = llrint(move[2]);
    }
    hp_trial_close(&trial);
    return ok;
}

/* A fit sees only the content, and a small one would fit a part of any target. */
static bool has_plain_padding(const hp_framing *framing, const hp_target *target)
{
    hp_range rows = hp_framing_content(framing, target, HP_AXIS_H);
    hp_range columns = hp_framing_content(framing, target, HP_AXIS_W);
    for (int c = 0; framing->frame >= HP_FRAME_PAD && c < target->channels; c++) {
        double padding = hp_framing_padding(target, c);
        for (int64_t y = 0; y < target->side[HP_AXIS_H]; y++) {
            for (int64_t x = 0; x < target->side[HP_AXIS_W]; x++) {
                if (x == columns.first && y >= rows.first && y < rows.end)
                    x = columns.end - 1;
                else if (hp_target_at(target, c, y, x) != padding)
                    return false;
            }
        }
    }
    return true;
}

static bool is_listed(const hp_shortlist *list, const hp_framing *framing)
{
    for (const hp_framing *other = list->at; other < list->at + list->count; other++)
        if (other->picture == framing->picture &&
            memcmp(other->size, framing->size, sizeof other->size) == 0 &&
            memcmp(other->at, framing->at, sizeof other->at) == 0)
            return true;
    return false;
}

static void insert(hp_shortlist *list, const hp_framing *framing)
{
    int place = list->count;
    while (place > 0 && hp_fit_beats(framing->misfit, list->at[place - 1].misfit))
        place--;
    if (place == HP_SHORTLIST)
        return;
    list->count += list->count < HP_SHORTLIST;
    memmove(&list->at[place + 1], &list->at[place], (list->count - 1 - place) * sizeof *framing);
    list->at[place] = *framing;
}

/* Offers a rule with each frame from `first` to `last`. With a height of 0 it takes one number. */
static void offer(ranking *self, const char *option, int64_t width, int64_t height,
                  hp_framing_kind first, hp_framing_kind last)
{
    hp_framing framing = {self->picture};
    int length = snprintf(framing.rule, sizeof framing.rule, "%s %" PRId64, option, width);
    if (height)
        snprintf(framing.rule + length, sizeof framing.rule - length, "x%" PRId64, height);
    for (framing.frame = first; framing.frame <= last && !self->failed; framing.frame++) {
        if (!locate(self, &framing) || is_listed(self->list, &framing) ||
            !has_plain_padding(&framing, self->target))
            continue;
        framing.misfit = estimate_misfit(&framing, self->target);
        insert(self->list, &framing);
    }
}

bool hp_framings_rank(hp_shortlist *list, const hp_trial_context *context,
                      const hp_picture *picture, const hp_target *target)
{
    ranking self = {list, context, picture, target};
    int64_t w = target->side[HP_AXIS_W], h = target->side[HP_AXIS_H], least = hp_min(w, h);
    int64_t from_w = picture->side[HP_AXIS_W], from_h = picture->side[HP_AXIS_H];
    if (w != h)
        offer(&self, "--short", least, 0, HP_FRAME_WHOLE, HP_FRAME_WHOLE);
    offer(&self, "--size", w, h, HP_FRAME_WHOLE, HP_FRAME_WHOLE);
    offer(&self, "--scale", 1, 0, HP_FRAME_CROP, HP_FRAME_PAD_TOP_LEFT);

    /* A letterbox's other side is rounded to the nearest pixel by some, and down by others. */
    offer(&self, "--fit", w, h, HP_FRAME_PAD, HP_FRAME_PAD_TOP_LEFT);
    offer(&self, "--size", hp_clamp(from_w * h / from_h, 1, w), hp_clamp(from_h * w / from_w, 1, h),
          HP_FRAME_PAD, HP_FRAME_PAD_TOP_LEFT);

    /* So is the long side before a crop, which is how --cover differs from --short. */
    int64_t most = hp_max(w, h) + hp_min(least, MOST_CROPPED);
    for (int64_t side = least; side <= hp_min(most, least + 2 * (int64_t)MOST_CROPPED); side++) {
        offer(&self, "--short", side, 0, HP_FRAME_CROP, HP_FRAME_CROP_DOWN);
        offer(&self, "--cover", side, side, HP_FRAME_CROP, HP_FRAME_CROP_DOWN);
        offer(&self, "--size", side, side, HP_FRAME_CROP, HP_FRAME_CROP_DOWN);
    }
    offer(&self, "--cover", w, h, HP_FRAME_CROP, HP_FRAME_CROP_DOWN);
    return !self.failed;
}
