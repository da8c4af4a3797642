#include "explain/account.h"

#include <inttypes.h>
#include <math.h>

#include "explain/scaling.h"

typedef struct {
    hp_account *account;
    const hp_finding *finding;
    const hp_target *target;
    hp_scaling scaling;
    bool unscaled; /* the command has --unscaled */
} telling;

static hp_phrase *next_call(const telling *self)
{
    return &self->account->calls[self->account->call_count++];
}

static void set_tolerance(const telling *self)
{
    hp_account *account = self->account;
    const hp_target *target = self->target;
    const hp_framing *framing = &self->finding->framing;
    double white = 0; /* its distance from black */
    for (int c = 0; c < target->channels; c++)
        white = fmax(white, fabs(self->scaling.range / self->scaling.std[c]));
    account->level = white / 255;
    if (hp_type_is_levels(target->type))
        return;
    account->tolerance = 1e-6 * white + (target->type == HP_F16 ? 0x1p-10 : 1e-6) * target->largest;
    /* PyTorch works out positions in fp32, so that they stray further on a longer side. */
    const int64_t *side = framing->picture->side;
    if (hp_framing_resizes(framing) && self->finding->resampler->function->in_floats)
        account->tolerance += white * fmin(2e-7 * (double)(50 + hp_max(side[0], side[1])), 1e-3);
}

static void tell_loading(const telling *self)
{
    const hp_picture *picture = self->finding->framing.picture;
    hp_phrase_add(next_call(self), "Pillow: Image.open(file).convert(\"%s\")%s",
                  self->target->channels == 1 ? "L" : "RGB",
                  picture->exif == HP_EXIF_IGNORED ? "  # the EXIF orientation is ignored" : "");
    if (picture->exif == HP_EXIF_APPLIED)
        hp_phrase_add(next_call(self), "Pillow: ImageOps.exif_transpose(image)");
    if (self->finding->fit.bgr)
        hp_phrase_add(next_call(self), "NumPy: x[..., ::-1]  # BGR, as from cv2.imread");
}

static void tell_resizing(const telling *self)
{
    const hp_framing *framing = &self->finding->framing;
    const hp_resampler *resampler = self->finding->resampler;
    const hp_resize_function *function = resampler->function;
    const int64_t *side = self->target->side;
    self->account->command = hp_finding_steps(self->finding, self->target);
    if (hp_framing_resizes(framing))
        hp_phrase_add(next_call(self), "%s: %s(%" PRId64 ", %" PRId64 "), %s)", function->library,
                      function->call, framing->size[function->height_first],
                      framing->size[!function->height_first], resampler->arguments);
    int64_t left = -framing->at[HP_AXIS_W], top = -framing->at[HP_AXIS_H];
    if (framing->frame == HP_FRAME_CROP || framing->frame == HP_FRAME_CROP_DOWN)
        hp_phrase_add(next_call(self),
                      "NumPy: x[%" PRId64 ":%" PRId64 ", %" PRId64 ":%" PRId64 "]  # the centre%s",
                      top, top + side[HP_AXIS_H], left, left + side[HP_AXIS_W],
                      framing->frame == HP_FRAME_CROP_DOWN ? ", rounded down" : "");
}

static void tell_padding(const telling *self, const double *values, const char *suffix)
{
    const hp_framing *framing = &self->finding->framing;
    const hp_target *target = self->target;
    hp_phrase_add(&self->account->command, "%s --value %s then ",
                  hp_frame_step(framing->frame, target).text,
                  hp_channel_numbers(values, target->channels, suffix, ",").text);
    hp_phrase *call = next_call(self);
    hp_phrase_add(call, "OpenCV: cv2.copyMakeBorder(x");
    for (int axis = HP_AXIS_H; axis >= HP_AXIS_W; axis--)
        hp_phrase_add(call, ", %" PRId64 ", %" PRId64, framing->at[axis],
                      target->side[axis] - framing->at[axis] - framing->size[axis]);
    bool alike = hp_channels_are(values, target->channels, *values);
    hp_phrase_add(call, ", cv2.BORDER_CONSTANT, value=[%s]%s)",
                  hp_channel_numbers(values, target->channels, "", ", ").text,
                  alike && target->channels > 1 ? " * 3" : "");
}

/* The bytes that the scaling turns into `values`. False if there are none. */
static bool find_bytes(const telling *self, const double *values, double bytes[HP_COLOURS])
{
    const hp_scaling *scaling = &self->scaling;
    for (int c = 0; c < self->target->channels; c++) {
        double unit = (values[c] * scaling->std[c] + scaling->mean[c]) / scaling->range;
        bytes[c] = rint(fmin(fmax(unit, 0), 1) * 255) + 0.0; /* and never -0 */
        double made = (bytes[c] / 255 * scaling->range - scaling->mean[c]) / scaling->std[c];
        if (fabs(made - values[c]) > self->account->tolerance / 2 + 1e-9 &&
            !hp_type_is_levels(self->target->type))
            return false;
    }
    return true;
}

static void tell_scaling(const telling *self)
{
    const hp_scaling *scaling = &self->scaling;
    int channels = self->target->channels;
    bool shifts = !hp_channels_are(scaling->mean, channels, 0);
    bool scales = !hp_channels_are(scaling->std, channels, 1);
    hp_type stored = self->finding->framing.picture->pixels.type;
    if (scaling->range == 1 && hp_type_is_levels(stored))
        hp_phrase_add(next_call(self), "NumPy: x / %g", (double)hp_type_max(stored));
    if (!shifts && !scales)
        return;
    hp_phrase *command = &self->account->command;
    hp_phrase_add(command, "normalize ");
    if (shifts)
        hp_phrase_add(command, "--mean %s ",
                      hp_channel_numbers(scaling->mean, channels, "", ",").text);
    if (scales)
        hp_phrase_add(command, "--std %s ",
                      hp_channel_numbers(scaling->std, channels, "", ",").text);
    hp_phrase_add(command, "then ");
    hp_phrase_add(next_call(self), "NumPy: (x - [%s]) / [%s]",
                  hp_channel_numbers(scaling->mean, channels, "", ", ").text,
                  hp_channel_numbers(scaling->std, channels, "", ", ").text);
}

/* Ends the steps, each of which has left a " then " behind it. */
static void tell_type(const telling *self)
{
    hp_phrase *command = &self->account->command;
    bool half = self->target->type == HP_F16;
    if (half || !*command->text)
        hp_phrase_add(command, half ? "convert-fp16" : "convert-fp32");
    else
        command->text[strlen(command->text) - strlen(" then ")] = '\0';
    if (half)
        hp_phrase_add(next_call(self), "NumPy: x.astype(np.float16)");
}

static void tell_narrowing(const telling *self)
{
    bool half = self->target->narrow == HP_F16;
    hp_phrase_add(&self->account->command, "convert-%s then convert-fp32", half ? "fp16" : "bf16");
    hp_phrase_add(next_call(self), "PyTorch: x.%s().float()", half ? "half" : "bfloat16");
}

static void tell_options(const telling *self)
{
    const hp_target *target = self->target;
    hp_phrase *command = &self->account->command;
    hp_phrase_add(command, " --channels %s%s%s",
                  target->channels == 1    ? "gray"
                  : self->finding->fit.bgr ? "bgr"
                                           : "rgb",
                  self->finding->framing.picture->exif == HP_EXIF_IGNORED ? " --no-orient" : "",
                  self->unscaled ? " --unscaled" : "");
    if (hp_type_is_levels(target->type))
        hp_phrase_add(command, " --depth %d", 8 * hp_type_bytes(target->type));
    hp_phrase_add(command, "%s%s", target->channels_last ? " --layout hwc" : "",
                  target->dims.rank == 4   ? " --batch-axis"
                  : target->dims.rank == 2 ? " --squeeze"
                                           : "");
    if (!target->channels_last && target->dims.rank > 2)
        hp_phrase_add(next_call(self), "NumPy: x.transpose(2, 0, 1)");
    if (target->dims.rank == 4)
        hp_phrase_add(next_call(self), "NumPy: x[None]");
}

void hp_account_of(hp_account *account, const hp_finding *finding, const hp_target *target,
                   bool narrowed)
{
    *account = (hp_account){0};
    bool of_bytes = finding->framing.picture->pixels.type == HP_U8;
    telling self = {account, finding, target,
                    hp_scaling_of(&finding->fit, target, of_bytes ? 255 : 1)};
    self.unscaled = self.scaling.range != 1 && !hp_type_is_levels(target->type);
    set_tolerance(&self);

    /* Some pad the image with a colour, and others pad the tensor, mostly with zeros. */
    double values[HP_COLOURS] = {0}, bytes[HP_COLOURS] = {0};
    for (int c = 0; c < target->channels; c++)
        values[c] = hp_framing_padding(target, c);
    bool pads = finding->framing.frame >= HP_FRAME_PAD;
    bool pads_image = pads && find_bytes(&self, values, bytes);

    tell_loading(&self);
    tell_resizing(&self);
    if (pads_image)
        tell_padding(&self, bytes, self.unscaled ? "" : "/255");
    tell_scaling(&self);
    if (pads && !pads_image)
        tell_padding(&self, values, "");
    if (narrowed)
        tell_narrowing(&self);
    else
        tell_type(&self);
    tell_options(&self);
}
