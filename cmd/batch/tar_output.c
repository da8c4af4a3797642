#include "cmd/batch/tar_output.h"

#include <errno.h>
#include <inttypes.h>
#include <search.h>
#include <stdlib.h>

#include "cmd/manifest/line.h"
#include "cmd/memory.h"
#include "cmd/term/messages.h"
#include "core/path.h"

enum { MOST_HELD_BYTES = 32 << 20 };

#define LEFT_OUT "it is left out, since an image with the same name up to the first dot failed"

static int by_text(const void *left, const void *right)
{
    return strcmp(left, right);
}

/* Adds `text`, and takes it over. Returns false if it was there already. */
static bool remember(void **tree, char *text)
{
    bool is_new = *(char **)cli_need(tsearch(text, tree, by_text)) == text;
    if (!is_new)
        free(text);
    return is_new;
}

/* To be freed. */
static char *sample_of(const char *member)
{
    const char *name = hp_path_name(member);
    return cli_need(strndup(member, name - member + strcspn(name, ".")));
}

static bool is_of_failed_sample(const cli_tar_output *self, const char *member)
{
    char *sample = sample_of(member);
    bool failed = tfind(sample, &self->failed_samples, by_text);
    free(sample);
    return failed;
}

bool cli_tar_output_open(cli_tar_output *self, const hp_tar_functions *tar, cli_batch *batch,
                         hp_output *output, hp_error *error)
{
    *self = (cli_tar_output){.batch = batch, .tar = tar, .output = output, .held = HP_EMPTY_BUFFER};
    self->holder = hp_output_to_buffer(&self->held, output->name);
    cli_file scratch;
    if (batch->manifest) {
        if (!cli_file_open_scratch(&scratch, error))
            return false;
        self->lines = cli_need(fdopen(scratch.output.fd, "w+"));
    }
    self->writer = tar->open_writer(&self->holder, error);
    return self->writer != NULL;
}

static bool release_held(cli_tar_output *self, hp_error *error)
{
    int64_t bytes = self->held.size;
    self->held.size = self->holder.position = 0;
    return hp_output_write(self->output, self->held.data, bytes, error);
}

static bool enter_sample(cli_tar_output *self, const char *member, hp_error *error)
{
    char *sample = sample_of(member);
    bool same = self->sample && strcmp(sample, self->sample) == 0;
    free(self->sample);
    self->sample = sample;
    if (same)
        return self->held.size <= MOST_HELD_BYTES || release_held(self, error);
    tdestroy(self->members, free);
    self->members = NULL;
    self->sample_first_image = self->images;
    self->sample_start = self->output->position + self->held.size;
    return release_held(self, error);
}

/* Takes back all of the latest sample, if `failed` is its first image to fail. */
static bool drop_sample(cli_tar_output *self, const cli_input *failed, hp_error *error)
{
    if (!remember(&self->failed_samples, cli_need(strdup(self->sample))))
        return true;
    int64_t images = self->images - self->sample_first_image;
    if (images > 0)
        cli_say("%s: %" PRId64 " earlier image%s left out with it, for having the same name up to "
                "the first dot",
                cli_input_label(failed), images, images == 1 ? " is" : "s are");
    self->written -= images;
    cli_progress_count(&self->batch->progress, CLI_DONE, -images);
    cli_progress_count(&self->batch->progress, CLI_NOT_DONE, images);
    self->taken_back = cli_make_room(self->taken_back, self->taken_back_count,
                                     &self->taken_back_room, sizeof(hp_range));
    self->taken_back[self->taken_back_count++] = (hp_range){self->sample_first_image, self->images};
    self->held.size = self->holder.position = 0;
    if (self->output->position == self->sample_start)
        return true;
    if (!self->output->seekable)
        return hp_fail(error,
                       "over %d MiB of the members named %.200s have gone to the pipe, and "
                       "cannot be taken back; write to a file",
                       MOST_HELD_BYTES >> 20, self->sample);
    self->output->position = self->sample_start;
    return hp_output_truncate(self->output, error);
}

static bool write_member(cli_tar_output *self, cli_unit *unit, hp_error *error)
{
    hp_tar_member *member = &unit->member;
    const char *name = member->name;
    if (member->link && is_of_failed_sample(self, member->link))
        return hp_fail(error,
                       "its member %.150s is a link to %.150s, which is left out; make the "
                       "archive with tar --hard-dereference",
                       name, member->link);
    if (unit->input) {
        cli_result *result = &unit->result;
        name = cli_output_name(&(cli_destination){.format = result->format}, name,
                               unit->input->part->format, &unit->arena, error);
        if (!name)
            return false;
        member->bytes = result->bytes.data;
        member->size = result->bytes.size;
        result->bytes.data = NULL;
    }
    if (!remember(&self->members, cli_need(strdup(name))) && member->regular)
        return hp_fail(error,
                       "two of its members would be called %.300s; rename one, or choose "
                       "another format with -f",
                       name);
    return self->tar->write(self->writer, member, name, error);
}

static bool fail_to_hold_lines(hp_error *error)
{
    return hp_fail_at(error, cli_scratch_directory(),
                      "cannot keep the manifest's lines there: %s; "
                      "set TMPDIR to another directory",
                      strerror(errno));
}

bool cli_tar_output_add(cli_tar_output *self, cli_unit *unit, hp_error *error)
{
    cli_result *result = &unit->result;
    if (!enter_sample(self, unit->member.name, error))
        return false;
    bool failed = unit->input && result->outcome != CLI_DONE;
    if (failed && !drop_sample(self, unit->input, error))
        return false;
    bool left_out = tfind(self->sample, &self->failed_samples, by_text);
    if (!left_out && !write_member(self, unit, error))
        return false;
    if (!unit->input)
        return true;
    if (left_out && !failed) {
        hp_error cause;
        hp_error_set(&cause, NULL, LEFT_OUT);
        cli_say_error(cli_input_label(unit->input), &cause);
        cli_result_revoke(result, self->batch, unit->input, &cause);
    }
    if (self->lines && fputs(result->lines[0], self->lines) < 0)
        return fail_to_hold_lines(error);
    cli_result_drop_lines(result);
    self->images++;
    self->written += !left_out;
    self->failures += failed;
    return true;
}

bool cli_tar_output_finish(cli_tar_output *self, hp_error *error)
{
    return self->tar->write_end(self->writer, error) && release_held(self, error) &&
           (!self->lines || fseek(self->lines, 0, SEEK_SET) == 0 || fail_to_hold_lines(error));
}

bool cli_tar_output_record(cli_tar_output *self, const cli_fingerprint *fingerprint,
                           hp_error *error)
{
    char *text = NULL;
    size_t room = 0;
    int64_t image = 0, next = 0;
    for (; self->lines && getline(&text, &room, self->lines) > 0; image++) {
        while (next < self->taken_back_count && self->taken_back[next].end <= image)
            next++;
        json_t *line = cli_need(json_loads(text, 0, NULL));
        if (next < self->taken_back_count && self->taken_back[next].first <= image)
            cli_manifest_line_mark_failed(line, LEFT_OUT);
        if (!cli_manifest_line_is_failure(line)) {
            cli_manifest_line_set_fingerprints(line, fingerprint, &(cli_fingerprint){0});
            cli_json_set(line, "images", json_integer(self->images));
        }
        char *amended = cli_json_line(line);
        cli_manifest_add(self->batch->manifest, amended, true);
        free(amended);
    }
    free(text);
    return !self->lines || image == self->images || fail_to_hold_lines(error);
}

void cli_tar_output_close(cli_tar_output *self)
{
    if (self->tar)
        self->tar->close_writer(self->writer);
    if (self->lines)
        fclose(self->lines);
    tdestroy(self->failed_samples, free);
    tdestroy(self->members, free);
    free(self->sample);
    free(self->held.data);
    free(self->taken_back);
}
