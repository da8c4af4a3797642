#include "cmd/manifest/manifest.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "cmd/memory.h"
#include "cmd/term/messages.h"
#include "io/descriptor.h"

static bool give_up(cli_manifest *manifest, const hp_error *error)
{
    if (!atomic_exchange(&manifest->broken, true))
        cli_say_error(manifest->path, error);
    return false;
}

static bool fail_to_write(cli_manifest *manifest)
{
    hp_error error;
    hp_error_set(&error, cli_is_dash(manifest->path) ? "standard output" : NULL,
                 "cannot write the manifest: %s", strerror(errno));
    return give_up(manifest, &error);
}

static bool fail_as_busy(cli_manifest *manifest)
{
    hp_error error;
    hp_error_set(&error, NULL, "another run is writing this manifest; give each its own");
    return give_up(manifest, &error);
}

static bool open_file(cli_manifest *manifest)
{
    int flags = (manifest->regular ? O_RDWR : O_WRONLY) | O_CREAT | O_APPEND | O_CLOEXEC | O_NOCTTY;
    manifest->fd =
        cli_is_dash(manifest->path) ? dup(STDOUT_FILENO) : open(manifest->path, flags, 0666);
    if (manifest->fd < 0)
        return fail_to_write(manifest);
    if (!manifest->regular)
        return true;
    /* A run that ends between the opening and the locking has put another file there. */
    struct stat status;
    bool busy = (flock(manifest->fd, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) ||
                (fstat(manifest->fd, &status) == 0 && status.st_nlink == 0);
    return !busy || fail_as_busy(manifest);
}

bool cli_manifest_prepare(cli_manifest *manifest, const char *path, bool resuming, bool dry)
{
    bool to_standard = cli_is_standard_output(path);
    manifest->path = to_standard ? "-" : path;
    manifest->resuming = resuming;
    struct stat status;
    bool exists = !to_standard && stat(path, &status) == 0;
    manifest->regular = exists ? S_ISREG(status.st_mode) && status.st_nlink > 0 : !to_standard;
    if (!exists || !manifest->regular)
        return true;
    if (!dry && !open_file(manifest))
        return false;
    manifest->earlier_fd = dry ? open(path, O_RDONLY | O_CLOEXEC) : dup(manifest->fd);
    hp_error error;
    if (cli_manifest_index_read(&manifest->earlier, (hp_source){.path = path},
                                resuming ? CLI_FORGIVE_CUTS : CLI_FORGIVE_ALL, &error))
        return true;
    if (manifest->earlier.foreign)
        cli_usage_error(
            "%s: --manifest would replace this file, which is not a manifest; name another", path);
    return give_up(manifest, &error);
}

/* The text of an earlier line with a newline, to be freed; NULL if it cannot be read. */
static char *recall_text(const cli_manifest *manifest, const cli_manifest_entry *entry)
{
    char *text = cli_reallocate(NULL, entry->length + 2, 1);
    memcpy(text + entry->length, "\n", 2);
    if (pread(manifest->earlier_fd, text, entry->length, entry->offset) == entry->length)
        return text;
    free(text);
    return NULL;
}

bool cli_manifest_recall(const cli_manifest *manifest, const cli_manifest_entry *entry,
                         cli_record *record, hp_arena *arena)
{
    char *text = entry ? recall_text(manifest, entry) : NULL;
    json_t *line = text ? json_loads(text, 0, NULL) : NULL;
    bool ok = line && !cli_record_read(record, line, arena);
    json_decref(line);
    free(text);
    return ok;
}

static bool start_replacement(cli_manifest *manifest)
{
    hp_error error;
    return cli_file_open(&manifest->replacement, manifest->path, &error) ||
           give_up(manifest, &error);
}

static void add_to_replacement(cli_manifest *manifest, const char *line)
{
    hp_error error;
    if (!manifest->broken &&
        !hp_output_write(&manifest->replacement.output, line, (int64_t)strlen(line), &error))
        give_up(manifest, &error);
}

static bool commit_replacement(cli_manifest *manifest)
{
    hp_error error;
    if (!manifest->broken && !(cli_file_sync(&manifest->replacement, &error) &&
                               cli_file_commit(&manifest->replacement, &error)))
        give_up(manifest, &error);
    cli_file_close(&manifest->replacement);
    return !manifest->broken;
}

static int by_offset(const void *left, const void *right)
{
    int64_t a = (*(const cli_manifest_entry *const *)left)->offset;
    int64_t b = (*(const cli_manifest_entry *const *)right)->offset;
    return (a > b) - (a < b);
}

static bool start_with_kept_lines(cli_manifest *manifest)
{
    if (!start_replacement(manifest))
        return false;
    const cli_manifest_index *earlier = &manifest->earlier;
    const cli_manifest_entry **kept =
        cli_reallocate(NULL, earlier->count, sizeof(cli_manifest_entry *));
    int64_t count = 0;
    for (int64_t i = 0; i < earlier->count; i++)
        if (earlier->at[i].kept)
            kept[count++] = &earlier->at[i];
    qsort(kept, count, sizeof(cli_manifest_entry *), by_offset);
    for (int64_t i = 0; i < count; i++) {
        char *text = recall_text(manifest, kept[i]);
        if (text)
            add_to_replacement(manifest, text);
        else
            fail_to_write(manifest);
        free(text);
    }
    free(kept);
    return !manifest->broken;
}

static bool append(cli_manifest *manifest, const char *line)
{
    pthread_mutex_lock(&manifest->lock);
    bool ok = !manifest->broken &&
              (hp_descriptor_write(manifest->fd, line, strlen(line)) || fail_to_write(manifest));
    pthread_mutex_unlock(&manifest->lock);
    return ok;
}

/* A run that is not resumed drops its inputs' earlier lines before any work. If it is interrupted
 * and then resumed, the outputs that it has not reached are thus not taken for its own. If they
 * are still `needed`, they stay readable in a file that has lost its name. */
static bool drop_earlier_lines(cli_manifest *manifest, bool needed)
{
    for (int64_t i = 0; i < manifest->earlier.count; i++)
        needed |= manifest->earlier.at[i].kept || manifest->earlier.at[i].replaced;
    if (!needed)
        return ftruncate(manifest->fd, 0) == 0 || fail_to_write(manifest);
    if (!start_with_kept_lines(manifest) || !commit_replacement(manifest))
        return false;
    close(manifest->fd);
    return open_file(manifest);
}

static bool drop_cut_line(cli_manifest *manifest)
{
    if (ftruncate(manifest->fd, manifest->earlier.whole_bytes) != 0)
        return fail_to_write(manifest);
    return !manifest->earlier.unended || append(manifest, "\n");
}

/* So that the name of the file at `path` survives a power cut, where the directory allows that. */
static void sync_directory(const char *path)
{
    char *real = realpath(path, NULL);
    int fd = real ? open(dirname(real), O_RDONLY | O_CLOEXEC) : -1;
    if (fd >= 0) {
        fsync(fd);
        close(fd);
    }
    free(real);
}

bool cli_manifest_start(cli_manifest *manifest, bool may_add_now)
{
    bool is_new = manifest->fd < 0;
    if (is_new && !open_file(manifest))
        return false;
    if (!manifest->regular)
        return true;
    if (is_new && lseek(manifest->fd, 0, SEEK_END) > 0)
        return fail_as_busy(manifest);
    if (!(manifest->resuming ? drop_cut_line(manifest)
                             : drop_earlier_lines(manifest, may_add_now && !is_new)))
        return false;
    if (may_add_now)
        sync_directory(manifest->path);
    if (may_add_now || (manifest->resuming && manifest->earlier.count))
        return start_with_kept_lines(manifest);
    cli_temporary_clear(manifest->path);
    return true;
}

bool cli_manifest_add_now(cli_manifest *manifest, cli_record *record, bool sync)
{
    char *line = cli_record_print(record);
    record->written = append(manifest, line) &&
                      (!sync || fdatasync(manifest->fd) == 0 || fail_to_write(manifest));
    free(line);
    return record->written;
}

void cli_manifest_add(cli_manifest *manifest, const cli_record *record)
{
    char *line = cli_record_print(record);
    if (!record->written)
        append(manifest, line);
    if (manifest->replacement.open)
        add_to_replacement(manifest, line);
    free(line);
}

bool cli_manifest_finish(cli_manifest *manifest)
{
    /* Closing reports delayed write errors, as on NFS. */
    if (close(dup(manifest->fd)) != 0)
        fail_to_write(manifest);
    return manifest->replacement.open ? commit_replacement(manifest) : !manifest->broken;
}

void cli_manifest_close(cli_manifest *manifest)
{
    cli_file_close(&manifest->replacement);
    if (manifest->fd >= 0)
        close(manifest->fd);
    if (manifest->earlier_fd >= 0)
        close(manifest->earlier_fd);
    cli_table_free(&manifest->renamed_results);
    cli_manifest_index_free(&manifest->earlier);
}
