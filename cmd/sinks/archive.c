#include "cmd/sinks/archive.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

#include "cmd/batch/joint.h"
#include "cmd/batch/resume.h"
#include "cmd/batch/sink.h"
#include "cmd/memory.h"
#include "cmd/term/messages.h"

enum { MOST_HELD_BYTES = 32 << 20 };

/* A joint's state. */
typedef struct {
    const hp_tar_functions *tar;
    hp_tar_writer *writer;
    cli_table names;    /* of the members so far */
    cli_table left_out; /* samples, with the outcome that was the cause */
    int64_t written;    /* pictures */
    bool failures;

    /* The latest sample, which is held back in case it is left out. */
    cli_key sample;
    hp_buffer held;
    hp_output holder;
    int64_t start, first_line; /* in the output, and among the joint's lines */
    int64_t written_before;
} archive;

static const char *name_in_input(const cli_unit *unit)
{
    return unit->container ? unit->member.name : unit->input->name;
}

/* `format` is that of a picture's result. */
static const char *name_in_output(cli_unit *unit, const hp_codec *format)
{
    if (unit->kind != CLI_UNIT_PICTURE)
        return name_in_input(unit);
    return cli_result_name(&(cli_destination){.format = format}, name_in_input(unit),
                           unit->input_format, &unit->arena);
}

/* The output is opened at the first member's turn, so that only one is ever open. */
static archive *open_archive(cli_joint *joint, hp_error *error)
{
    if (joint->state)
        return joint->state;
    archive *self = joint->state = cli_need(malloc(sizeof *self));
    *self = (archive){.held = HP_EMPTY_BUFFER};
    self->holder = hp_output_to_buffer(&self->held, cli_output_name(joint->output.path));
    return cli_joint_open(joint, error) && (self->tar = hp_tar_load(error)) &&
                   (self->writer = self->tar->open_writer(&self->holder, error))
               ? self
               : NULL;
}

static bool release_held(archive *self, hp_output *output, hp_error *error)
{
    int64_t bytes = self->held.size;
    self->held.size = self->holder.position = 0;
    return hp_output_write(output, self->held.data, bytes, error);
}

static bool enter_sample(archive *self, cli_joint *joint, cli_key sample, hp_error *error)
{
    hp_output *output = &joint->output.file.output;
    if (cli_same_key(sample, self->sample))
        return self->held.size <= MOST_HELD_BYTES || release_held(self, output, error);
    self->sample = sample;
    self->first_line = joint->line_count;
    self->written_before = self->written;
    self->start = output->position + self->held.size;
    return release_held(self, output, error);
}

/* Takes the latest sample out of the archive again, because of `unit`. */
static bool drop_sample(archive *self, cli_unit *unit, hp_error *error)
{
    hp_output *output = &unit->joint->output.file.output;
    bool failed = unit->outcome == CLI_NOT_DONE;
    int64_t earlier = self->written - self->written_before;
    cli_table_set(&self->left_out, self->sample, unit->outcome);
    if (earlier > 0 && failed) {
        hp_error cause = unit->error;
        hp_error_set(&unit->error, cause.file,
                     "%.400s; %" PRId64 " earlier image%s left out with it, for having the same "
                     "name up to the first dot",
                     cause.text, earlier, earlier == 1 ? " is" : "s are");
    }
    self->written -= earlier;
    unit->batch->progress.counts[CLI_DONE] -= earlier;
    unit->batch->progress.counts[unit->outcome] += earlier;
    cli_joint_leave_out(unit->joint, self->first_line, unit->outcome);
    self->held.size = self->holder.position = 0;
    if (output->position == self->start)
        return true;
    if (!output->seekable)
        return hp_fail(error,
                       "over %d MiB of the sample of %.200s have gone to the pipe, and cannot be "
                       "taken back; write to a file",
                       MOST_HELD_BYTES >> 20, name_in_input(unit));
    output->position = self->start;
    return hp_output_truncate(output, error);
}

/* Makes a member of the unit of a file. One that only goes along is read here. */
static bool make_member(const archive *self, cli_unit *unit, hp_error *error)
{
    hp_tar_member *member = &unit->member;
    const char *path = unit->input->path;
    struct stat status;
    if (stat(path, &status) != 0)
        return hp_fail(error, "cannot open it: %s", strerror(errno));
    unit->tar = self->tar;
    if (!self->tar->new_member(member, &status))
        cli_out_of_memory();
    if (unit->kind == CLI_UNIT_PICTURE)
        return true;
    if (!S_ISREG(status.st_mode) || status.st_size > HP_MAX_MEMBER_BYTES)
        return hp_fail(error, "only a regular file of up to %d GiB can be a member; leave it out",
                       (int)(HP_MAX_MEMBER_BYTES >> 30));
    member->bytes = cli_reallocate(NULL, member->size = status.st_size, 1);
    hp_input file;
    bool ok = hp_input_open(&file, (hp_source){.path = path}, error) &&
              hp_input_read_all(&file, 0, member->bytes, member->size, error);
    hp_input_close(&file);
    return ok;
}

static bool write_member(archive *self, cli_unit *unit, hp_error *error)
{
    hp_tar_member *member = &unit->member;
    const char *name = name_in_output(unit, unit->format);
    if (member->link && cli_table_get(&self->left_out, cli_sample_of(member->link)))
        return hp_fail(error,
                       "its member %.150s is a link to %.150s, which is left out; make the "
                       "archive with tar --hard-dereference",
                       name, member->link);
    /* A directory that comes again adds nothing. */
    if (cli_table_set(&self->names, cli_key_of_text(cli_plain_name(name)), 1))
        return !(member->regular || member->link) ||
               hp_fail(error,
                       "two of its members would be called %.300s; rename or remove one, or choose "
                       "another format with -f",
                       name);
    if (unit->kind == CLI_UNIT_PICTURE) {
        member->bytes = unit->bytes.data;
        member->size = unit->bytes.size;
        unit->bytes.data = NULL;
        self->written++;
    }
    return self->tar->write(self->writer, member, name, error);
}

static bool add_member(cli_unit *unit, hp_error *error)
{
    archive *self = open_archive(unit->joint, error);
    if (!self || !enter_sample(self, unit->joint, cli_sample_of(name_in_input(unit)), error))
        return false;
    cli_outcome left_out = (cli_outcome)cli_table_get(&self->left_out, self->sample);
    if (!left_out && unit->outcome == CLI_DONE && !unit->container &&
        !make_member(self, unit, &unit->error))
        cli_unit_fail(unit, &unit->error);
    self->failures |= unit->outcome == CLI_NOT_DONE;
    if (unit->outcome != CLI_DONE)
        return left_out || drop_sample(self, unit, error);
    if (!left_out)
        return write_member(self, unit, error);
    if (unit->kind == CLI_UNIT_PICTURE) {
        hp_error_set(&unit->error, NULL, CLI_LEFT_OUT);
        unit->outcome = left_out;
    }
    return true;
}

static void end_in_order(cli_unit *unit)
{
    cli_joint *joint = unit->joint = unit->joint ? unit->joint : unit->batch->joint;
    hp_error error;
    if (joint->lost || joint->skipped)
        return;
    if (unit->kind == CLI_UNIT_CONTAINER && unit->outcome == CLI_NOT_DONE)
        cli_joint_lose(joint, &unit->error);
    else if (unit->kind != CLI_UNIT_CONTAINER && !add_member(unit, &error))
        cli_joint_lose(joint, &error);
}

static bool write_end(cli_joint *joint, hp_error *error)
{
    archive *self = open_archive(joint, error);
    int replaces = joint->output.replaces;
    if (self && self->failures && (replaces == CLI_REPLACES_OWN || replaces == CLI_REPLACES_READ))
        return hp_fail(error, "it is left as it was, since its failed images would be lost");
    return self && self->tar->write_end(self->writer, error) &&
           release_held(self, &joint->output.file.output, error);
}

/* Returns whether the archive is in place. If not, the pictures in it are lost with it. */
static bool close_archive(cli_joint *joint)
{
    hp_error error;
    if (joint->skipped)
        return true;
    if (!joint->lost && !write_end(joint, &error))
        cli_joint_lose(joint, &error);
    bool placed = cli_joint_commit(joint);
    archive *self = joint->state;
    if (!self)
        return false;
    if (!placed)
        joint->batch->progress.counts[CLI_DONE] -= self->written;
    if (self->writer)
        self->tar->close_writer(self->writer);
    cli_table_free(&self->names);
    cli_table_free(&self->left_out);
    free(self->held.data);
    return placed;
}

/* Whether the `member` of an existing output is what the unit would give. */
static bool unit_fits(cli_unit *unit, void *member)
{
    const hp_tar_member *found = member;
    if (unit->kind != CLI_UNIT_PICTURE)
        return found->name && strcmp(found->name, name_in_input(unit)) == 0;
    if (!cli_unit_plan(unit, NULL) || !found->name)
        return false;
    return strcmp(found->name, name_in_output(unit, unit->job->format)) == 0 &&
           cli_resume_fits((hp_source){.bytes = found->bytes, .size = found->size},
                           cli_resume_planned(unit));
}

/* Reads an output beside its inputs. It may lack only samples with a picture that is too small. */
static bool members_fit(const hp_tar_functions *tar, hp_tar_reader *reader, cli_source *source)
{
    hp_error unused;
    hp_tar_member found;
    cli_table missing = {0}, too_small = {0};
    bool ok = tar->read(reader, &found, &unused);
    for (cli_unit *unit; ok && (unit = cli_source_next(source)); cli_unit_free(unit)) {
        if (unit->kind == CLI_UNIT_CONTAINER) {
            ok = unit->outcome == CLI_DONE;
        } else if (cli_unit_with_job(unit, unit_fits, &found)) {
            tar->free_member(&found);
            ok = tar->read(reader, &found, &unused);
        } else {
            ok = cli_batch_has(source->batch, CLI_MIN_SIZE);
            cli_table_set(&missing, cli_sample_of(name_in_input(unit)), 1);
            if (unit->outcome == CLI_TOO_SMALL)
                cli_table_set(&too_small, cli_sample_of(name_in_input(unit)), 1);
        }
    }
    ok = ok && !found.name && missing.count == too_small.count;
    tar->free_member(&found);
    cli_table_free(&missing);
    cli_table_free(&too_small);
    return ok;
}

static bool fits(const char *path, cli_source *source)
{
    bool whole = hp_tar_looks_whole(path);
    if (!whole || !source->inputs)
        return whole;
    hp_error unused;
    hp_input file;
    const hp_tar_functions *tar = NULL;
    hp_tar_reader *reader = NULL;
    bool ok = hp_input_open(&file, (hp_source){.path = path}, &unused) &&
              (tar = hp_tar_load(&unused)) && (reader = tar->open_reader(&file, &unused)) &&
              members_fit(tar, reader, source);
    if (reader)
        tar->close_reader(reader);
    hp_input_close(&file);
    return ok;
}

bool cli_archive_claim_own(cli_unit *unit)
{
    cli_batch *batch = unit->batch;
    const char *path = cli_output_path(&batch->destination, unit->input, NULL, &unit->arena);
    unit->joint = cli_joint_new(batch, unit->input, path, fits, &unit->error);
    return unit->joint && cli_joint_claim(unit);
}

void cli_archive_end_own(cli_unit *unit)
{
    cli_joint *joint = unit->joint;
    end_in_order(unit);
    if (unit->kind != CLI_UNIT_CONTAINER)
        return;
    if (close_archive(joint))
        cli_joint_release(joint, NULL);
    else
        cli_unit_fail(unit, &joint->error);
    cli_joint_free(joint);
    unit->joint = NULL;
}

static bool begin(cli_batch *batch)
{
    return cli_joint_begin(batch, fits);
}

static bool work(cli_unit *unit)
{
    return unit->joint->lost || cli_unit_encode(unit);
}

static bool finish(cli_batch *batch)
{
    /* A run without results, as after a mistyped path, must not replace an archive. */
    cli_joint *joint = batch->joint;
    const archive *self = joint->state;
    hp_error error;
    hp_error_set(&error, joint->output.path, "it is not written, since no input succeeded");
    if (!joint->skipped && batch->inputs->incomplete && !(self && self->written))
        cli_joint_lose(joint, &error);
    return cli_joint_finish(joint, close_archive(joint), "the archive was not written");
}

const cli_sink cli_tar_sink = {begin, cli_joint_claim, work, end_in_order, finish};
