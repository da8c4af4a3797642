/* The usual ways to bring a picture to a tensor's size: squashing, cropping and letterboxing. */
#ifndef HP_EXPLAIN_FRAMING_H
#define HP_EXPLAIN_FRAMING_H

#include "explain/phrase.h"
#include "explain/picture.h"

typedef enum {
    HP_FRAME_WHOLE,
    HP_FRAME_CROP,
    HP_FRAME_CROP_DOWN,
    HP_FRAME_PAD,
    HP_FRAME_PAD_TOP_LEFT,
} hp_framing_kind;

typedef struct {
    const hp_picture *picture;
    char rule[48];         /* the option of resize that gives the size, with its value */
    hp_framing_kind frame; /* what then makes that size the target's */
    int64_t size[2];       /* by hp_axis: of the resized picture */
    int64_t at[2];         /* where its corner is in the target; negative after a crop */
    double misfit; /* an estimate of hp_fit's `unexplained`, made from the picture's sketch */
} hp_framing;

/* The framings that look most like the target, best first. Starts zeroed. */
enum { HP_SHORTLIST = 24 };
typedef struct {
    hp_framing at[HP_SHORTLIST];
    int count;
} hp_shortlist;

/* Offers the list every framing of a picture. Of those that come to the same, it keeps the
 * plainest. */
bool hp_framings_rank(hp_shortlist *list, const hp_trial_context *context,
                      const hp_picture *picture, const hp_target *target);

/* The target's pixels along an axis that show the picture, and not padding. */
hp_range hp_framing_content(const hp_framing *framing, const hp_target *target, hp_axis axis);

/* The value of the target's padding, if it has any. */
double hp_framing_padding(const hp_target *target, int channel);

bool hp_framing_resizes(const hp_framing *framing);

/* The step that crops or pads, without a --value; "" for HP_FRAME_WHOLE. */
hp_phrase hp_frame_step(hp_framing_kind frame, const hp_target *target);

#endif
