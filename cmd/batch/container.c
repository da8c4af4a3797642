#include "cmd/batch/container.h"

#include <inttypes.h>
#include <stdlib.h>

#include "cmd/batch/attempt_run.h"
#include "cmd/batch/attempt_write.h"
#include "cmd/inputs/parts.h"
#include "cmd/memory.h"
#include "cmd/term/messages.h"
#include "core/path.h"
#include "io/descriptor.h"

static bool open_input(cli_container *self)
{
    const cli_input *input = self->attempt.input;
    hp_error *error = &self->attempt.job.error;
    if (input->fault)
        return hp_fail(error, "%s", input->fault);
    if (!input->tar)
        return hp_frames_open(&self->frames, cli_input_source(input), error);
    return hp_input_open(&self->input, cli_input_source(input), error) &&
           (self->tar = hp_tar_load(error)) &&
           (self->reader = self->tar->open_reader(&self->input, error));
}

/* Many containers may be waiting for their turn to end, so none keeps a descriptor until then. */
static void stop_reading(cli_container *self)
{
    if (self->tar)
        self->tar->close_reader(self->reader);
    hp_input_close(&self->input);
    hp_frames_stop(&self->frames);
}

cli_container *cli_container_open(cli_batch *batch, const cli_input *input)
{
    cli_container *self = cli_need(calloc(1, sizeof *self));
    self->result = CLI_NO_RESULT;
    self->input.fd = self->frames.input.fd = -1;
    cli_attempt_start(&self->attempt, batch, NULL, input, &self->result);
    self->reading = cli_attempt_enter(&self->attempt, &self->outcome);
    if (self->reading && !open_input(self)) {
        self->reading = false;
        self->outcome = CLI_NOT_DONE;
    }
    return self;
}

/* As in a directory, a member that is named like an image is one even if it is broken, and hidden
 * ones, such as those that macOS adds, are not. NULL if it is not an image. */
static const hp_codec *image_format(const hp_tar_member *member)
{
    if (*hp_path_name(member->name) == '.' || !(member->regular || member->link))
        return NULL;
    hp_error unused;
    int64_t bytes = hp_min(member->size, HP_SIGNATURE_BYTES);
    const hp_codec *named = hp_codec_of_extension(member->name);
    const hp_codec *seen = hp_codec_of_head(member->bytes, bytes, &unused);
    if (named && named->image)
        return seen ? seen : named;
    return seen && seen->image && seen->in_directories ? seen : NULL;
}

static bool read_member(cli_container *self, cli_unit *unit)
{
    hp_tar_member *member = &unit->member;
    if (!self->tar->read(self->reader, member, &self->attempt.job.error))
        return false;
    if (!member->name)
        return true;
    const hp_codec *format = image_format(member);
    unit->kind = format ? CLI_UNIT_INPUT : CLI_UNIT_MEMBER;
    unit->progress = member->progress;
    hp_source source = {.bytes = member->bytes, .size = member->size};
    if (format)
        unit->input =
            cli_member_input(self->attempt.input, member->name, format, source, &unit->arena);
    return true;
}

static bool read_frame(cli_container *self, cli_unit *unit)
{
    hp_frames *frames = &self->frames;
    hp_frame frame;
    hp_error error;
    if (!hp_frames_next(frames, &frame, &error))
        return hp_fail(&self->attempt.job.error,
                       "frame %" PRId64 " and any later ones are lost: %.440s", self->images,
                       error.text);
    if (!frame.format)
        return true;
    unit->kind = CLI_UNIT_INPUT;
    unit->frame = frame.owned;
    unit->progress = frame.progress;
    unit->input = cli_frame_input(self->attempt.input, self->images, frame.format, frame.source,
                                  &unit->arena);
    return true;
}

void cli_container_read(cli_container *self, cli_unit *unit)
{
    unit->kind = CLI_UNIT_END;
    unit->container = self;
    bool wanted = self->reading && !self->abandoned && !self->attempt.batch->stack_lost;
    if (wanted && !(self->tar ? read_member(self, unit) : read_frame(self, unit)))
        self->outcome = CLI_NOT_DONE;
    self->images += unit->kind == CLI_UNIT_INPUT;
    if (unit->kind != CLI_UNIT_END)
        return;
    unit->input = self->attempt.input;
    stop_reading(self);
}

/* The output is opened at the first part's turn, so that only one is ever open. */
static bool open_output(cli_container *self, hp_error *error)
{
    cli_attempt *attempt = &self->attempt;
    if (self->file.open)
        return true;
    if (!cli_attempt_open_output(attempt, &self->file, error))
        return false;
    hp_descriptor_widen(self->file.output.fd);
    return !self->tar || cli_tar_output_open(&self->archive, self->tar, attempt->batch,
                                             &self->file.output, error);
}

static bool write_part(cli_container *self, cli_unit *unit, hp_error *error)
{
    const cli_result *result = &unit->result;
    if (!open_output(self, error))
        return false;
    if (self->tar)
        return cli_tar_output_add(&self->archive, unit, error);
    return result->outcome != CLI_DONE ||
           hp_output_write(&self->file.output, result->bytes.data, result->bytes.size, error);
}

void cli_container_end_part(cli_container *self, cli_unit *unit)
{
    cli_batch *batch = self->attempt.batch;
    cli_progress_advance(&batch->progress, &self->attempt.share, unit->progress);
    if (cli_batch_joins_parts(batch) && !self->abandoned &&
        !write_part(self, unit, &self->output_error))
        self->abandoned = true;
    if (self->abandoned && unit->input) { /* the container's own failure stands for it */
        cli_progress_count(&batch->progress, unit->result.outcome, -1);
        cli_result_drop_lines(&unit->result);
    }
    if (self->tar)
        self->tar->free_member(&unit->member);
}

static bool check_not_empty(cli_container *self)
{
    static const char text[] = "it holds no image";
    cli_attempt *attempt = &self->attempt;
    if (self->images || attempt->batch->stack_lost)
        return true;
    if (attempt->recipe.strict)
        return hp_fail(&attempt->job.error, "%s (an error under --strict)", text);
    if (!cli_batch_has(attempt->batch, CLI_QUIET))
        cli_say("warning: %s: %s", cli_input_name(attempt->input->path), text);
    return true;
}

static bool commit_output(cli_container *self)
{
    cli_attempt *attempt = &self->attempt;
    hp_error *error = &attempt->job.error;
    if (!open_output(self, error))
        return false;
    if (!self->tar)
        return cli_attempt_commit(attempt, &self->file);
    if (self->archive.failures &&
        cli_batch_replaces(attempt->batch, attempt->input) == CLI_REPLACES_OWN)
        return hp_fail(error, "it is left as it was, since its failed images would be lost");
    return cli_tar_output_finish(&self->archive, error) &&
           cli_attempt_commit(attempt, &self->file) &&
           cli_tar_output_record(&self->archive, &attempt->output_fingerprint, error);
}

void cli_container_end(cli_container *self, cli_unit *unit)
{
    cli_attempt *attempt = &self->attempt;
    if (self->abandoned) {
        attempt->job.error = self->output_error;
        self->outcome = CLI_NOT_DONE;
    }
    if (self->reading && self->outcome == CLI_DONE &&
        !(check_not_empty(self) && (!cli_batch_joins_parts(attempt->batch) || commit_output(self))))
        self->outcome = CLI_NOT_DONE;
    if (self->outcome == CLI_NOT_DONE) /* the images in an archive are lost with it */
        cli_progress_count(&attempt->batch->progress, CLI_DONE, -self->archive.written);
    cli_tar_output_close(&self->archive);
    cli_file_close(&self->file);
    hp_frames_close(&self->frames);
    cli_attempt_end(attempt, self->outcome);
    unit->result = self->result;
    free(self);
}
