/* The functions of tar.h, through libarchive. Its messages change between versions, so nothing
 * here goes by their text. */
#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <stdlib.h>

#include "codecs/module.h"
#include "codecs/tar/tar.h"

enum { BUFFER_BYTES = 128 << 10 };

struct hp_tar_reader {
    struct archive *archive;
    hp_input *input;
    hp_error *error; /* that of the call under way */
    int64_t offset;
    bool ran_out, unreadable;
    uint8_t buffer[BUFFER_BYTES];
};

struct hp_tar_writer {
    struct archive *archive;
    hp_output *output;
    hp_error *error; /* that of the call under way; NULL between calls */
    bool unwritable;
};

static const char *message_of(struct archive *archive)
{
    const char *message = archive_error_string(archive);
    return message ? message : "no cause is known";
}

/* libarchive warns of a name that the locale cannot spell, and keeps it byte for byte. */
static bool succeeded(int status)
{
    return status == ARCHIVE_OK || status == ARCHIVE_WARN;
}

static la_ssize_t on_read(struct archive *archive, void *context, const void **bytes)
{
    (void)archive;
    hp_tar_reader *reader = context;
    int64_t got =
        hp_input_read(reader->input, reader->offset, reader->buffer, BUFFER_BYTES, reader->error);
    reader->ran_out = got == 0;
    reader->unreadable = got < 0;
    reader->offset += hp_max(got, 0);
    *bytes = reader->buffer;
    return got;
}

static bool fail_to_read(hp_tar_reader *reader)
{
    if (reader->unreadable)
        return false;
    if (reader->ran_out)
        return reader->offset ? hp_input_truncated(reader->error)
                              : hp_fail(reader->error, "the file is empty");
    if (archive_errno(reader->archive) == ENOMEM)
        return hp_fail_memory(reader->error, "out of memory reading the archive");
    return hp_fail(reader->error, "the tar archive is corrupt (%s); copy or make it again",
                   message_of(reader->archive));
}

static void close_reader(hp_tar_reader *reader)
{
    if (reader)
        archive_read_free(reader->archive);
    free(reader);
}

static hp_tar_reader *open_reader(hp_input *input, hp_error *error)
{
    hp_tar_reader *reader = calloc(1, sizeof *reader);
    if (!reader || !(reader->archive = archive_read_new())) {
        free(reader);
        (void)hp_fail_memory(error, "out of memory reading the archive");
        return NULL;
    }
    reader->input = input;
    reader->error = error;
    hp_input_stream(input);
    if (archive_read_support_format_tar(reader->archive) == ARCHIVE_OK &&
        archive_read_set_options(reader->archive, "read_concatenated_archives,!mac-ext") ==
            ARCHIVE_OK &&
        archive_read_set_read_callback(reader->archive, on_read) == ARCHIVE_OK &&
        archive_read_set_callback_data(reader->archive, reader) == ARCHIVE_OK &&
        archive_read_open1(reader->archive) == ARCHIVE_OK)
        return reader;
    fail_to_read(reader);
    close_reader(reader);
    return NULL;
}

static bool new_member(hp_tar_member *member, const struct stat *status)
{
    *member = (hp_tar_member){.regular = true, .header = archive_entry_new()};
    if (!member->header)
        return false;
    archive_entry_set_mode(member->header, AE_IFREG | (status->st_mode & 0777));
    archive_entry_set_uid(member->header, status->st_uid);
    archive_entry_set_gid(member->header, status->st_gid);
    archive_entry_set_mtime(member->header, status->st_mtime, 0);
    return true;
}

static void free_member(hp_tar_member *member)
{
    if (member->header)
        archive_entry_free(member->header);
    free(member->bytes);
    *member = (hp_tar_member){0};
}

static bool read_contents(hp_tar_reader *reader, hp_tar_member *member)
{
    struct archive_entry *header = member->header;
    const char *hard_link = archive_entry_hardlink(header);
    member->name = archive_entry_pathname(header);
    member->link = hard_link ? hard_link : archive_entry_symlink(header);
    member->regular = !member->link && archive_entry_filetype(header) == AE_IFREG;
    member->size = member->regular ? archive_entry_size(header) : 0;
    if (!member->name || member->size < 0)
        return fail_to_read(reader);
    if (member->size > HP_MAX_MEMBER_BYTES)
        return hp_fail(reader->error,
                       "its member %.200s is over the limit of %d GiB; make the shard without it",
                       member->name, (int)(HP_MAX_MEMBER_BYTES >> 30));
    member->bytes = malloc(member->size + 1);
    if (!member->bytes)
        return hp_fail_memory(reader->error, "out of memory for its member %.200s", member->name);
    for (int64_t done = 0, got; done < member->size; done += got) {
        got = archive_read_data(reader->archive, member->bytes + done, member->size - done);
        if (got == 0 && archive_entry_sparse_count(header) > 0) { /* it ends in a hole */
            got = member->size - done;
            memset(member->bytes + done, 0, got);
        }
        if (got <= 0)
            return fail_to_read(reader);
    }
    if (reader->input->regular)
        member->progress = (double)archive_filter_bytes(reader->archive, 0) /
                           (double)hp_max(reader->input->size, reader->offset);
    return true;
}

static bool read_member(hp_tar_reader *reader, hp_tar_member *member, hp_error *error)
{
    reader->error = error;
    *member = (hp_tar_member){.header = archive_entry_new()};
    if (!member->header)
        return hp_fail_memory(error, "out of memory reading the archive");
    int status = archive_read_next_header2(reader->archive, member->header);
    if (succeeded(status) && read_contents(reader, member))
        return true;
    free_member(member);
    if (status != ARCHIVE_EOF)
        return !succeeded(status) && fail_to_read(reader);
    /* libarchive is content with a file that stops between two members, without the end mark. */
    return archive_filter_bytes(reader->archive, 0) >
               archive_read_header_position(reader->archive) ||
           hp_input_truncated(error);
}

static la_ssize_t on_write(struct archive *archive, void *context, const void *bytes, size_t size)
{
    (void)archive;
    hp_tar_writer *writer = context;
    /* Closing writes an end mark, which an unfinished archive must not get. */
    if (writer->error)
        writer->unwritable |= !hp_output_write(writer->output, bytes, (int64_t)size, writer->error);
    return writer->error && writer->unwritable ? -1 : (la_ssize_t)size;
}

static bool end_call(hp_tar_writer *writer, bool ok)
{
    if (!ok && !writer->unwritable)
        hp_error_set(writer->error, writer->output->name, "cannot write the archive: %s",
                     message_of(writer->archive));
    writer->error = NULL;
    return ok && !writer->unwritable;
}

static void close_writer(hp_tar_writer *writer)
{
    if (writer)
        archive_write_free(writer->archive);
    free(writer);
}

static hp_tar_writer *open_writer(hp_output *output, hp_error *error)
{
    hp_tar_writer *writer = malloc(sizeof *writer);
    if (writer)
        *writer = (hp_tar_writer){archive_write_new(), output, error};
    if (!writer || !writer->archive) {
        free(writer);
        (void)hp_fail_memory(error, "out of memory writing the archive");
        return NULL;
    }
    /* GNU's format holds a name of any length and any bytes, whatever the locale. */
    bool ok = archive_write_set_format_gnutar(writer->archive) == ARCHIVE_OK &&
              archive_write_set_bytes_per_block(writer->archive, 0) == ARCHIVE_OK &&
              archive_write_open(writer->archive, writer, NULL, on_write, NULL) == ARCHIVE_OK;
    if (end_call(writer, ok))
        return writer;
    close_writer(writer);
    return NULL;
}

static bool write_member(hp_tar_writer *writer, hp_tar_member *member, const char *name,
                         hp_error *error)
{
    struct archive *archive = writer->archive;
    writer->error = error;
    if (name != member->name)
        archive_entry_copy_pathname(member->header, name);
    archive_entry_set_size(member->header, member->size);
    bool ok = succeeded(archive_write_header(archive, member->header)) &&
              (member->size == 0 ||
               archive_write_data(archive, member->bytes, member->size) == member->size) &&
              archive_write_finish_entry(archive) == ARCHIVE_OK;
    member->name = archive_entry_pathname(member->header);
    return end_call(writer, ok);
}

static bool write_end(hp_tar_writer *writer, hp_error *error)
{
    writer->error = error;
    return end_call(writer, archive_write_close(writer->archive) == ARCHIVE_OK);
}

static const hp_tar_functions functions = {open_reader,  read_member, close_reader,
                                           new_member,   free_member, open_writer,
                                           write_member, write_end,   close_writer};
HP_MODULE(&functions);
