#include "cmd/batch/joint.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "cmd/batch/resume.h"
#include "cmd/memory.h"
#include "cmd/term/messages.h"
#include "io/descriptor.h"

/* A file that `goes_along` has no line in the manifest, so its size and time go into the key. */
static cli_key key_of_input(const cli_input *input, cli_stamp stamp)
{
    const int64_t numbers[] = {stamp.bytes, stamp.time.tv_sec, stamp.time.tv_nsec};
    return cli_key_join(cli_key_of_text(input->name),
                        cli_key_of(numbers, input->goes_along ? sizeof numbers : 0));
}

/* Whether all the lines that the output had are still there, with this recipe, the inputs' stamps
 * and the file's hash, and none is of a failure. Sets `ours` if any has that hash. */
static bool matches_lines(cli_joint *self, const cli_source *source, bool *ours)
{
    const cli_manifest *manifest = self->batch->manifest;
    int64_t count = 0, wanted = -1;
    bool good = true;
    for (int64_t i = 0; i < source->count; i++) {
        cli_stamp stamp = cli_stamp_of(source->inputs[i]->path);
        cli_manifest_entries own =
            cli_manifest_index_find_all(&manifest->earlier, source->inputs[i]->name);
        for (int64_t e = 0; e < own.count; e++, count++) {
            hp_arena arena = {0};
            cli_record line = {0};
            good &= cli_manifest_recall(manifest, &own.at[e], &line, &arena) &&
                    line.status != CLI_NOT_DONE && cli_resume_has_same_input(&line, stamp);
            if (line.result.format) {
                bool same = cli_resume_has_same_output(&line, &self->output);
                *ours |= same;
                good &= same && cli_same_key(line.recipe, self->recipe);
                wanted = line.images;
            }
            hp_arena_free(&arena);
        }
    }
    return good && count == wanted;
}

static void judge(cli_joint *self, cli_source *source, cli_joint_fits fits)
{
    const cli_batch *batch = self->batch;
    cli_output *output = &self->output;
    const hp_codec *format = batch->destination.format;
    bool resuming = cli_batch_has(batch, CLI_SKIP_EXISTING), recent = true, files = true;
    cli_key key = cli_key_join(batch->recipe_key, cli_key_of_text(format ? format->name : ""));
    key = cli_key_join(key, cli_key_of(batch->min_size, sizeof batch->min_size));
    for (int64_t i = 0; (batch->manifest || resuming) && i < source->count; i++) {
        cli_stamp stamp = cli_stamp_of(source->inputs[i]->path);
        key = cli_key_join(key, key_of_input(source->inputs[i], stamp));
        recent = recent && cli_resume_is_recent(batch, output, stamp);
        files &= stamp.known;
    }
    self->recipe = key;
    bool doubtful = output->replaces == CLI_REPLACES_DOUBTFUL, ours = false;
    if (!output->before.known || !(doubtful || (resuming && recent)))
        return;
    bool good = batch->manifest
                    ? matches_lines(self, source, &ours)
                    : resuming && fits(output->path, files ? source : &(cli_source){self->batch});
    cli_source_abandon(source);
    if (doubtful && (ours || good))
        output->replaces = CLI_REPLACES_OUTPUT;
    self->skipped = resuming && recent && good;
    if (self->skipped && !cli_batch_has(batch, CLI_DRY_RUN))
        cli_temporary_clear(output->path);
}

cli_joint *cli_joint_new(cli_batch *batch, const cli_input *input, const char *path,
                         cli_joint_fits fits, hp_error *error)
{
    cli_joint *self = cli_need(calloc(1, sizeof *self));
    self->batch = batch;
    self->holds_lines = fits != NULL;
    if (!cli_output_claim(&self->output, batch, input, path, error)) {
        free(self);
        return NULL;
    }
    if (fits)
        judge(self, &(cli_source){batch, input ? &input : batch->chosen, input ? 1 : batch->count},
              fits);
    return self;
}

bool cli_joint_begin(cli_batch *batch, cli_joint_fits fits)
{
    hp_error error;
    batch->joint = cli_joint_new(batch, NULL, batch->destination.path, fits, &error);
    if (!batch->joint)
        cli_say_error(NULL, &error);
    return batch->joint;
}

bool cli_joint_claim(cli_unit *unit)
{
    const cli_manifest *manifest = unit->batch->manifest;
    cli_joint *self = unit->joint = unit->joint ? unit->joint : unit->batch->joint;
    unit->output = self->output.path;
    if (!self->skipped)
        return true;
    unit->outcome = CLI_SKIPPED;
    if (!manifest)
        return true;
    cli_manifest_entries own = cli_manifest_index_find_all(&manifest->earlier, unit->input->name);
    cli_record *lines = cli_unit_new_records(unit, own.count);
    for (int64_t i = 0; i < own.count; i++) {
        if (!cli_manifest_recall(manifest, &own.at[i], &lines[i], &unit->arena))
            return hp_fail_at(&unit->error, manifest->path, "cannot read a line again");
        lines[i].written = true;
        lines[i].text[CLI_INPUT] = unit->input->path;
        if (lines[i].status != CLI_TOO_SMALL) {
            lines[i].status = CLI_SKIPPED;
            lines[i].text[CLI_OUTPUT] = unit->output;
        }
    }
    return true;
}

bool cli_joint_open(cli_joint *self, hp_error *error)
{
    if (self->output.file.open)
        return true;
    if (!cli_output_open(&self->output, self->batch, error))
        return false;
    hp_descriptor_widen(self->output.file.output.fd);
    return true;
}

void cli_joint_lose(cli_joint *self, const hp_error *error)
{
    if (self->lost)
        return;
    self->error = *error;
    if (error->file)
        self->error.file = cli_need(strdup(error->file));
    self->lost = true;
}

static bool lose_lines(cli_joint *self)
{
    hp_error error;
    hp_error_set(&error, cli_scratch_directory(),
                 "cannot keep the manifest's lines there: %s; set TMPDIR to another directory",
                 strerror(errno));
    cli_joint_lose(self, &error);
    return false;
}

/* A line is held as its record's bytes, and then each of its texts with the zero at its end. */
void cli_joint_hold(cli_joint *self, const cli_record *record)
{
    cli_file scratch;
    hp_error error;
    if (!self->lines && !cli_file_open_scratch(&scratch, &error)) {
        cli_joint_lose(self, &error);
        return;
    }
    if (!self->lines)
        self->lines = cli_need(fdopen(scratch.output.fd, "w+"));
    fwrite(record, sizeof *record, 1, self->lines);
    for (int i = 0; i < CLI_TEXTS; i++)
        if (record->text[i])
            fwrite(record->text[i], strlen(record->text[i]) + 1, 1, self->lines);
    if (ferror(self->lines))
        lose_lines(self);
    self->line_count++;
}

void cli_joint_leave_out(cli_joint *self, int64_t first, cli_outcome status)
{
    for (int64_t n = first; n < self->line_count; n++)
        cli_table_set(&self->left_out, cli_key_of(&n, sizeof n), status);
}

bool cli_joint_commit(cli_joint *self)
{
    hp_error error;
    if (self->lines && fflush(self->lines) != 0)
        return lose_lines(self);
    if (!self->lost && !cli_output_commit(&self->output, self->batch, NULL, &error))
        cli_joint_lose(self, &error);
    return !self->lost;
}

void cli_joint_release(cli_joint *self, const char *failure)
{
    char *texts[CLI_TEXTS] = {0};
    size_t rooms[CLI_TEXTS] = {0};
    cli_record line;
    bool ok = self->lines && fseek(self->lines, 0, SEEK_SET) == 0;
    for (int64_t n = 0; ok && fread(&line, sizeof line, 1, self->lines) == 1; n++) {
        for (int i = 0; ok && i < CLI_TEXTS; i++) {
            ok = !line.text[i] || getdelim(&texts[i], &rooms[i], '\0', self->lines) > 0;
            line.text[i] = line.text[i] ? texts[i] : NULL;
        }
        cli_outcome left_out =
            (cli_outcome)cli_table_get(&self->left_out, cli_key_of(&n, sizeof n));
        if (line.status == CLI_DONE && left_out)
            cli_record_revoke(&line, left_out, left_out == CLI_NOT_DONE ? CLI_LEFT_OUT : NULL);
        if (line.status == CLI_DONE && failure)
            cli_record_revoke(&line, CLI_NOT_DONE, failure);
        if (line.status == CLI_DONE) {
            line.output = self->output.fingerprint;
            line.recipe = self->recipe;
            line.images = self->line_count;
        }
        if (ok)
            cli_manifest_add(self->batch->manifest, &line);
    }
    for (int i = 0; i < CLI_TEXTS; i++)
        free(texts[i]);
}

bool cli_joint_finish(cli_joint *self, bool placed, const char *failure)
{
    if (!placed && !self->told)
        cli_say_error(NULL, &self->error);
    cli_joint_release(self, placed ? NULL : failure);
    return placed;
}

bool cli_joint_finish_stack(cli_joint *self, bool successes,
                            bool (*complete)(cli_batch *, hp_error *))
{
    cli_batch *batch = self->batch;
    const char *name = cli_output_name(self->output.path);
    bool failed = batch->progress.counts[CLI_NOT_DONE];
    bool allowed = !failed || cli_batch_has(batch, CLI_SKIP_FAILED);
    hp_error error;
    if (!failed && !successes)
        hp_error_set(&error, name, "there is no input to stack");
    else
        hp_error_set(&error, name, "the stack is not written, since %s",
                     successes ? "an input failed; --skip-failed would leave it out"
                     : allowed ? "every input failed"
                               : "an input failed");
    if (!self->skipped && !self->lost && !(allowed && successes && complete(batch, &error)))
        cli_joint_lose(self, &error);
    return cli_joint_finish(self, self->skipped || cli_joint_commit(self),
                            "the stack was not written");
}

void cli_joint_free(cli_joint *self)
{
    if (!self)
        return;
    cli_file_close(&self->output.file);
    if (self->lines)
        fclose(self->lines);
    free((char *)self->error.file);
    cli_table_free(&self->left_out);
    free(self->state);
    free(self);
}
