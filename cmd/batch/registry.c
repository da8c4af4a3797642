#include "cmd/batch/registry.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "cmd/memory.h"
#include "cmd/term/messages.h"
#include "core/path.h"

enum { CLAIMED = 1, WRITTEN };
enum { COMMIT_LOCKS = 64 };

struct cli_registry {
    pthread_mutex_t lock; /* guards the next four */
    bool listed;
    cli_table readers; /* by the place of each file that is read, and by its identity */
    hp_arena side_inputs;
    cli_table outputs; /* their paths, the files that were there, and the files that are now */
    pthread_mutex_t commit_locks[COMMIT_LOCKS];
};

cli_registry *cli_registry_new(void)
{
    cli_registry *self = cli_need(malloc(sizeof *self));
    *self = (cli_registry){PTHREAD_MUTEX_INITIALIZER};
    for (int i = 0; i < COMMIT_LOCKS; i++)
        pthread_mutex_init(&self->commit_locks[i], NULL);
    return self;
}

void cli_registry_free(cli_registry *self)
{
    cli_table_free(&self->readers);
    cli_table_free(&self->outputs);
    hp_arena_free(&self->side_inputs);
    free(self);
}

static void add_reader(cli_registry *self, cli_input *input)
{
    struct stat status;
    if (!cli_is_regular(input->path, STDIN_FILENO, &status))
        return;
    cli_key place = cli_place(input->standard_input ? "/dev/stdin" : input->path);
    cli_input *first = (cli_input *)cli_table_get(&self->readers, place);
    if (first && input->name)
        first->twin = input;
    cli_table_set(&self->readers, place, (intptr_t)(first ? first : input));
    cli_table_set(&self->readers, cli_key_of_file(&status), (intptr_t)(first ? first : input));
}

/* Most runs find no file in an output's place, and never need this. */
static void list_readers(cli_registry *self, const cli_batch *batch)
{
    for (int64_t i = 0; i < batch->inputs->count; i++)
        add_reader(self, &batch->inputs->at[i]);
    for (int i = 0; i < batch->recipe->step_count; i++) {
        const hp_array *array = batch->recipe->steps[i].side_input;
        cli_input *input = cli_new(&self->side_inputs, 1, cli_input);
        *input = (cli_input){array ? array->file : NULL};
        add_reader(self, input);
    }
    self->listed = true;
}

cli_input *cli_registry_reader(const cli_batch *batch, const char *path)
{
    cli_registry *self = batch->registry;
    struct stat status;
    if (!cli_is_regular(path, STDOUT_FILENO, &status))
        return NULL;
    pthread_mutex_lock(&self->lock);
    if (!self->listed)
        list_readers(self, batch);
    pthread_mutex_unlock(&self->lock);
    cli_input *reader = (cli_input *)cli_table_get(&self->readers, cli_place(path));
    /* Replacing another hard link to an input leaves the input alone, but still takes --force. */
    if (reader || (status.st_nlink > 1 && cli_batch_has(batch, CLI_FORCE)))
        return reader;
    /* Since the listing, another shard may have replaced an input, and a new file got its inode. */
    reader = (cli_input *)cli_table_get(&self->readers, cli_key_of_file(&status));
    return reader && cli_same_file(path, reader->path) ? reader : NULL;
}

static bool fail_as_taken(const cli_output *output, hp_error *error)
{
    return hp_fail_at(error, cli_output_name(output->path),
                      "this is also another input's output, by its name, a link or the letter "
                      "case; rename one input, or remove the link");
}

static bool may_replace(cli_output *output, const cli_batch *batch, const cli_input *input,
                        const cli_input *reader, hp_error *error)
{
    bool force = cli_batch_has(batch, CLI_FORCE), side_input = !reader->name;
    if (reader->set_aside) {
        output->replaces = force && !input ? CLI_REPLACES_OUTPUT : CLI_REPLACES_DOUBTFUL;
        return true;
    }
    output->replaces = input && input->replaced ? CLI_REPLACES_OWN : CLI_REPLACES_READ;
    /* Another input may have yet to be read, unless the output waits for them all. */
    if (force && (!input || input->replaced || side_input))
        return true;
    bool own = side_input || reader == input;
    return hp_fail_at(
        error, cli_output_name(output->path), "the output would replace %s input; name another%s",
        own ? "its own" : "another", !force && (own || !input) ? ", or add --force" : "");
}

/* Where letter case is ignored, only its identity shows that two names are of one file. But each
 * hard link is an output of its own. */
static cli_key key_of_existing(const char *path, const struct stat *status)
{
    return status->st_nlink > 1 ? cli_place(path) : cli_key_of_file(status);
}

bool cli_output_claim(cli_output *output, cli_batch *batch, const cli_input *input,
                      const char *path, hp_error *error)
{
    cli_registry *self = batch->registry;
    struct stat status;
    bool exists = cli_is_regular(path, STDOUT_FILENO, &status);
    *output = (cli_output){path, exists ? (cli_stamp){true, status.st_size, status.st_mtim}
                                        : (cli_stamp){0}};
    if (exists && batch->manifest && cli_same_file(batch->manifest->path, path))
        return hp_fail_at(error, path, "this is also the manifest; give that another name");
    cli_key existing = exists ? key_of_existing(path, &status) : (cli_key){0};

    pthread_mutex_lock(&self->lock);
    bool taken = cli_table_set(&self->outputs, cli_key_of_text(path), CLAIMED) ||
                 (exists && (cli_table_get(&self->outputs, existing) ||
                             cli_table_set(&self->outputs, existing, CLAIMED)));
    pthread_mutex_unlock(&self->lock);
    if (taken)
        return fail_as_taken(output, error);
    const cli_input *reader = exists ? cli_registry_reader(batch, path) : NULL;
    return !reader || may_replace(output, batch, input, reader, error);
}

bool cli_output_open(cli_output *output, const cli_batch *batch, hp_error *error)
{
    return (batch->destination.kind != CLI_TO_DIRECTORY ||
            cli_make_directories(output->path, error)) &&
           cli_file_open(&output->file, output->path, error);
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
    if ((doubtful || (own && record)) && !cli_fingerprint_of_path(output->path, &before))
        return hp_fail_at(error, output->path, "cannot read it: %s", strerror(errno));
    if (doubtful && !cli_same_key(before.hash, output->fingerprint.hash))
        return hp_fail_at(error, output->path,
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
    if (record && batch->lines_first && !cli_manifest_add_now(batch->manifest, record, own) && own)
        return hp_fail(error, "it is left as it was, since the manifest cannot be written");
    return put_in_place(output, batch->registry, error);
}

bool cli_registry_is_unclaimed(const cli_batch *batch, const char *path)
{
    cli_registry *self = batch->registry;
    struct stat status;
    if (!cli_is_regular(path, STDOUT_FILENO, &status))
        return false;
    cli_key existing = key_of_existing(path, &status);
    pthread_mutex_lock(&self->lock);
    bool claimed = cli_table_get(&self->outputs, existing);
    pthread_mutex_unlock(&self->lock);
    return !claimed;
}
