#include "cmd/batch/registry.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cmd/batch/read_files.h"
#include "cmd/files/directory.h"
#include "cmd/files/same_file.h"
#include "cmd/memory.h"
#include "cmd/term/messages.h"
#include "core/path.h"

enum { CLAIMED = 1, WRITTEN };
enum { COMMIT_LOCKS = 64 };

struct cli_registry {
    pthread_mutex_t lock; /* guards the next two */
    cli_read_files read;
    cli_table outputs; /* their paths, the files that were there, and the files that are now */
    pthread_mutex_t commit_locks[COMMIT_LOCKS];
};

void cli_registry_start(cli_batch *batch)
{
    cli_registry *self = batch->registry = cli_need(malloc(sizeof *self));
    *self = (cli_registry){PTHREAD_MUTEX_INITIALIZER, {batch}};
    for (int i = 0; i < COMMIT_LOCKS; i++)
        pthread_mutex_init(&self->commit_locks[i], NULL);
    cli_read_files_survey(&self->read);
}

/* After a kill, only its line shows that an input is already replaced, that a file among the inputs
 * is an output, or that a numbered file is one which the next run may have to remove. */
bool cli_registry_writes_lines_ahead(const cli_batch *batch)
{
    const cli_read_files *read = &batch->registry->read;
    bool numbered = batch->destination.kind == CLI_TO_DIRECTORY &&
                    (cli_batch_has(batch, CLI_SPLIT) || cli_batch_has(batch, CLI_FRAMES));
    return batch->manifest && batch->manifest->regular &&
           (read->replaced || read->beside || numbered);
}

static bool fail_as_taken(const cli_output *output, hp_error *error)
{
    return hp_fail_at(error, cli_target_name(output->target),
                      "this is also another input's output, by its name, a link or the letter "
                      "case; rename one input, or remove the link");
}

static bool may_replace(cli_output *output, const cli_batch *batch, const cli_input *input,
                        cli_readers readers, hp_error *error)
{
    bool force = cli_batch_has(batch, CLI_FORCE);
    bool own = !readers.first || (input && (readers.first == input || readers.second == input));
    if (readers.first && readers.first->set_aside) {
        output->replaces = force && !input ? CLI_REPLACES_OUTPUT : CLI_REPLACES_DOUBTFUL;
        return true;
    }
    /* Another input may have yet to be read, unless the output waits for them all. */
    if (!force || (!own && input))
        return hp_fail_at(error, cli_target_name(output->target),
                          "the output would replace %s input; name another%s",
                          own ? "its own" : "another", own || !input ? ", or add --force" : "");
    if (batch->destination.kind != CLI_TO_STREAM)
        output->replaces = own && readers.first ? CLI_REPLACES_OWN : CLI_REPLACES_READ;
    return true;
}

bool cli_output_claim(cli_output *output, cli_batch *batch, const cli_input *input,
                      cli_target target, hp_error *error)
{
    cli_registry *self = batch->registry;
    *output = (cli_output){target};
    struct stat status;
    bool exists = cli_target_stat(target, &status) && S_ISREG(status.st_mode);
    cli_key entry =
        exists ? cli_entry_key(target.path, &status, status.st_nlink > 1) : (cli_key){0};
    if (exists)
        output->before = (cli_stamp){true, status.st_size, status.st_mtim};

    pthread_mutex_lock(&self->lock);
    bool taken = cli_table_set(&self->outputs, cli_key_of_text(target.path), CLAIMED) ||
                 (exists && (cli_table_get(&self->outputs, entry) ||
                             cli_table_set(&self->outputs, entry, CLAIMED)));
    cli_readers readers =
        exists ? cli_read_files_find(&self->read, target.path, &status) : (cli_readers){0};
    pthread_mutex_unlock(&self->lock);
    if (taken)
        return fail_as_taken(output, error);
    return !readers.any || may_replace(output, batch, input, readers, error);
}

/* Most files go where the thread's last one went, and making sure of that costs a system call for
 * each part of the path. */
static bool make_directories(const char *path, hp_error *error)
{
    static _Thread_local char last[256];
    size_t length = hp_path_name(path) - path;
    if (strlen(last) == length && memcmp(last, path, length) == 0)
        return true;
    if (!cli_make_directories(path, error))
        return false;
    if (length < sizeof last)
        *(char *)mempcpy(last, path, length) = '\0';
    return true;
}

bool cli_output_open(cli_output *output, const cli_batch *batch, hp_error *error)
{
    return (batch->destination.kind != CLI_TO_DIRECTORY ||
            make_directories(output->target.path, error)) &&
           cli_file_open(&output->file, output->target, &output->arena, error);
}

void cli_output_close(cli_output *output)
{
    cli_file_close(&output->file);
    output->file.final_path = NULL;
    hp_arena_free(&output->arena);
}

/* Checking what is there and renaming must be one step for any two names of one file. A file system
 * may ignore the case and the form of letters, but no digit, so the digits choose the lock. */
static bool put_in_place(cli_output *output, cli_registry *self, hp_error *error)
{
    cli_file *file = &output->file;
    unsigned digits = 0;
    for (const char *at = hp_path_name(file->final_path); *at; at++)
        if (*at >= '0' && *at <= '9')
            digits = 31 * digits + (unsigned)*at;
    pthread_mutex_t *commit_lock = &self->commit_locks[digits % COMMIT_LOCKS];
    struct stat own, there;
    if (fstat(file->output.fd, &own) != 0)
        return hp_output_fail_to_write(&file->output, error);

    pthread_mutex_lock(commit_lock);
    bool exists = stat(file->final_path, &there) == 0;
    pthread_mutex_lock(&self->lock);
    bool taken = exists && cli_table_get(&self->outputs, cli_key_of_file(&there)) == WRITTEN;
    cli_table_set(&self->outputs, cli_key_of_file(&own), WRITTEN);
    pthread_mutex_unlock(&self->lock);
    output->placed = taken ? fail_as_taken(output, error) : cli_file_commit(file, error);
    pthread_mutex_unlock(commit_lock);
    return output->placed;
}

bool cli_output_commit(cli_output *output, cli_batch *batch, cli_record *record, hp_error *error)
{
    cli_file *file = &output->file;
    if (!file->final_path)
        return cli_file_commit(file, error);
    bool own = output->replaces == CLI_REPLACES_OWN;
    bool doubtful = output->replaces == CLI_REPLACES_DOUBTFUL;
    cli_fingerprint before = {0};
    if ((batch->manifest || doubtful) &&
        !cli_fingerprint_of_descriptor(file->output.fd, &output->fingerprint))
        return hp_output_fail_to_read_back(&file->output, error);
    if ((doubtful || (own && record)) && !cli_fingerprint_of_path(output->target.path, &before))
        return hp_fail_at(error, output->target.path, "cannot read it: %s", strerror(errno));
    if (doubtful && !cli_hash_matches(&before.hash, &output->fingerprint.hash))
        return hp_fail_at(error, output->target.path,
                          "the output would replace this file among the inputs, which is not known "
                          "to be an earlier output; remove it if it is one, or write elsewhere");
    if ((own || output->replaces == CLI_REPLACES_READ) && !cli_file_sync(file, error))
        return false;
    if (record)
        record->output = output->fingerprint;
    if (record && own) {
        record->input_hash = before.hash;
        record->input = (cli_stamp){0};
    }
    /* The line goes to the disk before an input is replaced. Whenever the run stops, the file then
     * has one of the line's two hashes, which tells a resumed run whether it has been done. */
    if (record && cli_registry_writes_lines_ahead(batch) &&
        !cli_manifest_add_now(batch->manifest, record, own) && own)
        return hp_fail(error, "it is left as it was, since the manifest cannot be written");
    return put_in_place(output, batch->registry, error);
}

/* Whether the file at `path` exists, and is no output of this run. */
static bool is_unclaimed(cli_registry *self, const char *path, cli_readers *readers)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return false;
    cli_key entry = cli_entry_key(path, &status, status.st_nlink > 1);
    pthread_mutex_lock(&self->lock);
    bool claimed = cli_table_get(&self->outputs, entry);
    *readers = cli_read_files_find(&self->read, path, &status);
    pthread_mutex_unlock(&self->lock);
    return !claimed;
}

void cli_registry_remove_stale(cli_batch *batch, const char *path)
{
    cli_readers readers;
    if (is_unclaimed(batch->registry, path, &readers) &&
        (!readers.any || (readers.first && readers.first->set_aside)))
        unlink(path);
    cli_temporary_clear(path);
}

void cli_registry_check_set_aside(cli_batch *batch)
{
    cli_readers readers;
    for (int64_t i = 0; i < batch->inputs->count; i++) {
        const cli_input *input = &batch->inputs->at[i];
        if (!input->set_aside || !input->shard_name ||
            !cli_shard_has(batch->shard, input->shard_name) ||
            !is_unclaimed(batch->registry, input->path, &readers))
            continue;
        cli_say("%s: it is not worked on, since it is named like an output of %s; remove or rename "
                "it, or write elsewhere",
                input->path, input->shard_name);
        cli_progress_count(&batch->progress, CLI_NOT_DONE, 1);
    }
}

void cli_registry_free(cli_registry *self)
{
    if (!self)
        return;
    cli_read_files_free(&self->read);
    cli_table_free(&self->outputs);
    free(self);
}
