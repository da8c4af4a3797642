#include "cmd/batch/stack.h"

#include <stdlib.h>

#include "cmd/args/options.h"
#include "cmd/manifest/line.h"
#include "cmd/memory.h"
#include "cmd/term/messages.h"
#include "io/descriptor.h"

static bool has_open_length(const cli_batch *batch)
{
    return cli_batch_has(batch, CLI_SKIP_FAILED) || batch->has_parts;
}

bool cli_batch_open_stack(cli_batch *batch, hp_error *error)
{
    cli_file *file = &batch->stack_file;
    if (!file->open) {
        if (!cli_file_open(file, batch->destination.target, &batch->stack_arena, error))
            return false;
        hp_descriptor_widen(file->output.fd);
    }
    batch->stack.output = &file->output;
    /* The header of a pipe cannot be changed afterwards. */
    if (file->output.seekable || !has_open_length(batch))
        return true;
    batch->stack.spool = &batch->stack_spool.output;
    return batch->stack_spool.open || cli_file_open_scratch(&batch->stack_spool, error);
}

void cli_batch_close_stack(cli_batch *batch)
{
    cli_file_close(&batch->stack_file);
    cli_file_close(&batch->stack_spool);
    hp_arena_free(&batch->stack_arena);
    free(batch->first_items);
    free(batch->kept_items);
}

static void keep_items(cli_batch *batch, hp_range items)
{
    if (batch->kept_count && batch->kept_items[batch->kept_count - 1].end == items.first) {
        batch->kept_items[batch->kept_count - 1].end = items.end;
        return;
    }
    batch->kept_items =
        cli_make_room(batch->kept_items, batch->kept_count, &batch->kept_room, sizeof items);
    batch->kept_items[batch->kept_count++] = items;
}

void cli_batch_keep_in_stack(cli_batch *batch, int64_t index)
{
    const int64_t *first = batch->first_items;
    keep_items(batch,
               first ? (hp_range){first[index], first[index + 1]} : (hp_range){index, index + 1});
}

void cli_batch_append_to_stack(cli_batch *batch, const cli_input *input, cli_result *result)
{
    hp_error error;
    hp_error_set(&error, batch->destination.target.path, "the stack could not be written");
    int64_t first = batch->stack.appended;
    if (!batch->stack_lost && cli_batch_open_stack(batch, &error) &&
        hp_stack_append(&batch->stack, batch->recipe, &result->entry, result->bytes.data, &error)) {
        keep_items(batch, (hp_range){first, batch->stack.appended});
        return;
    }
    if (!error.file || !atomic_exchange(&batch->stack_lost, true))
        cli_say_error(cli_input_label(input), &error);
    cli_result_revoke(result, batch, input, &error);
}

static bool commit(cli_batch *batch, hp_error *error)
{
    cli_file *file = &batch->stack_file;
    if (has_open_length(batch) &&
        !hp_stack_close_gaps(&batch->stack, batch->kept_items, batch->kept_count, error))
        return false;
    if (batch->manifest && batch->manifest->regular &&
        !cli_file_fingerprint(file, &batch->stack_fingerprint, error))
        return false;
    return (!batch->replaces || cli_file_sync(file, error)) && cli_file_commit(file, error);
}

bool cli_batch_finish_stack(cli_batch *batch, int64_t failed)
{
    const char *path = batch->destination.target.path;
    bool allowed = !failed || cli_batch_has(batch, CLI_SKIP_FAILED);
    hp_error error;
    if (batch->stack_lost)
        return false;
    if (allowed && batch->kept_count && commit(batch, &error))
        return true;
    if (allowed && batch->kept_count)
        cli_say_error(NULL, &error);
    else if (!failed)
        cli_say("%s: there is no input to stack", path);
    else
        cli_say("%s: the stack is not written, since %s",
                cli_target_name(batch->destination.target),
                batch->kept_count ? "an input failed; --skip-failed would leave it out"
                : allowed         ? "every input failed"
                                  : "an input failed");
    return false;
}

static void add_fingerprint(json_t *line, const void *fingerprint)
{
    cli_manifest_line_set_fingerprints(line, fingerprint, &(cli_fingerprint){0});
}

static void mark_failed(json_t *line, const void *cause)
{
    cli_manifest_line_mark_failed(line, cause);
}

bool cli_batch_record_stack(cli_batch *batch, bool written)
{
    if (!written)
        return cli_manifest_amend(batch->manifest, mark_failed, "the stack was not written");
    return *batch->stack_fingerprint.hash
               ? cli_manifest_amend(batch->manifest, add_fingerprint, &batch->stack_fingerprint)
               : !batch->manifest->broken;
}
