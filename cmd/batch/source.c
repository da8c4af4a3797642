#include "cmd/batch/source.h"

#include <inttypes.h>

#include "cmd/inputs/kind.h"
#include "cmd/inputs/parts.h"
#include "cmd/memory.h"
#include "codecs/table.h"
#include "core/path.h"

static bool start_reading(cli_source *self)
{
    cli_unit *container = self->container;
    const cli_input *input = container->input;
    hp_error *error = &container->error;
    if (input->fault)
        return hp_fail(error, "%s", input->fault);
    if (!input->tar) {
        container->frames = cli_new(&container->arena, 1, hp_frames);
        return hp_frames_start(container->frames, cli_input_source(input),
                               &self->batch->recipe->read, error);
    }
    return hp_input_open(&self->archive, cli_input_source(input), error) &&
           (container->tar = hp_tar_load(error)) &&
           (self->reader = container->tar->open_reader(&self->archive, error));
}

/* Many containers may be waiting for their turn to end, so none keeps a descriptor until then. */
static cli_unit *stop_reading(cli_source *self)
{
    cli_unit *container = self->container;
    if (container->tar)
        container->tar->close_reader(self->reader);
    if (container->frames)
        hp_frames_stop(container->frames);
    hp_input_close(&self->archive);
    cli_table_free(&self->names);
    self->reader = NULL;
    self->container = NULL;
    return container;
}

/* As in a directory, hidden members, such as those that macOS adds, are no pictures. */
static cli_kind kind_of_member(const hp_tar_member *member, hp_source source, hp_error *error)
{
    hp_input file = {.fd = -1};
    bool plain = *hp_path_name(member->name) != '.' && (member->regular || member->link);
    cli_kind kind = plain && hp_input_open(&file, source, error)
                        ? cli_kind_of(member->name, &file, error)
                        : (cli_kind){0};
    hp_input_close(&file);
    return kind;
}

/* This and the next leave `part` a container if there is none left. */
static bool read_member(cli_source *self, cli_unit *part)
{
    hp_tar_member *member = &part->member;
    if (!part->tar->read(self->reader, member, &part->container->error))
        return false;
    if (!member->name)
        return true;
    hp_source source = {.bytes = member->bytes, .size = member->size};
    hp_error error;
    cli_kind kind = kind_of_member(member, source, &error);
    part->kind = kind.picture ? CLI_UNIT_PICTURE : CLI_UNIT_OTHER;
    part->progress = member->progress;
    if (!kind.picture)
        return true;
    cli_key name = cli_key_of_text(member->name);
    int64_t repeats = cli_table_set(&self->names, name, cli_table_get(&self->names, name) + 1);
    cli_input *input = cli_member_input(part->container->input, member->name, repeats, kind.format,
                                        source, &part->arena);
    if (member->link)
        input->fault = cli_text(&part->arena,
                                "it is a link to %.300s, which cannot be followed in one pass; "
                                "make the archive with tar --dereference --hard-dereference",
                                member->link);
    else if (kind.faulty)
        input->fault = cli_text(&part->arena, "%s", error.text);
    part->input = input;
    return true;
}

static bool read_frame(cli_unit *part)
{
    cli_unit *container = part->container;
    hp_frame frame;
    hp_error error;
    if (!hp_frames_next(container->frames, &frame, &error))
        return hp_fail(&container->error, "frame %" PRId64 " and any later ones are lost: %.440s",
                       container->number, error.text);
    if (!frame.format)
        return true;
    /* The further pictures that a JPEG names follow it, and are frames of their own. */
    frame.source.all_wanted = frame.format != &hp_jpeg_codec;
    part->kind = CLI_UNIT_PICTURE;
    part->frame = frame.owned;
    part->progress = frame.progress;
    part->input = cli_frame_input(container->input, container->number, frame.format, frame.source,
                                  &part->arena);
    return true;
}

static cli_unit *next_part(cli_source *self)
{
    cli_unit *container = self->container;
    if (!self->reading || (self->wanted && !self->wanted(container)))
        return stop_reading(self);
    cli_unit *part = cli_unit_new(self->batch, NULL, container);
    part->kind = CLI_UNIT_CONTAINER;
    if (!(container->tar ? read_member(self, part) : read_frame(part)))
        cli_unit_fail(container, &container->error);
    container->number += part->kind == CLI_UNIT_PICTURE;
    if (part->kind != CLI_UNIT_CONTAINER)
        return part;
    cli_unit_free(part);
    return stop_reading(self);
}

static cli_unit *next_input(cli_source *self)
{
    const cli_input *input = self->inputs[self->index++];
    cli_unit *unit = cli_unit_new(self->batch, input, NULL);
    if (!cli_batch_is_container(self->batch, input)) {
        unit->kind = input->goes_along ? CLI_UNIT_OTHER : CLI_UNIT_PICTURE;
        return unit;
    }
    unit->kind = CLI_UNIT_CONTAINER;
    unit->stamp = cli_stamp_of(input->path);
    self->container = unit;
    self->archive = (hp_input){.fd = -1};
    self->reading = (!self->enter || self->enter(unit)) &&
                    (start_reading(self) || cli_unit_fail(unit, &unit->error));
    return next_part(self);
}

cli_unit *cli_source_next(cli_source *self)
{
    if (!self->container && self->index == self->count)
        return NULL;
    cli_unit *unit = self->container ? next_part(self) : next_input(self);
    if (unit->kind == CLI_UNIT_PICTURE)
        unit->number = self->pictures++;
    return unit;
}

void cli_source_abandon(cli_source *self)
{
    if (self->container)
        cli_unit_free(stop_reading(self));
}
