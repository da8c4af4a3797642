#include "cmd/batch/batch_stack.h"

#include <string.h>

#include "cmd/args/options.h"
#include "cmd/memory.h"
#include "cmd/term/messages.h"

void cli_batch_keep_in_stack(cli_batch *batch, int64_t index)
{
    const int64_t *first = batch->first_items;
    hp_range items =
        first ? (hp_range){first[index], first[index + 1]} : (hp_range){index, index + 1};
    if (batch->kept_count && batch->kept_items[batch->kept_count - 1].end == items.first) {
        batch->kept_items[batch->kept_count - 1].end = items.end;
        return;
    }
    batch->kept_items =
        cli_make_room(batch->kept_items, batch->kept_count, &batch->kept_room, sizeof items);
    batch->kept_items[batch->kept_count++] = items;
}

static bool commit(cli_batch *batch, hp_error *error)
{
    hp_stack *stack = &batch->stack;
    if (stack->may_have_gaps &&
        !hp_stack_close_gaps(stack, batch->kept_items, batch->kept_count, error))
        return false;
    if (batch->manifest && batch->manifest->regular &&
        !hp_output_fingerprint(&stack->output, &batch->stack_file, error))
        return false;
    return (!batch->replaces || hp_output_sync(&stack->output, error)) &&
           hp_output_commit(&stack->output, error);
}

bool cli_batch_finish_stack(cli_batch *batch, int64_t failed)
{
    const char *path = batch->destination.path;
    bool allowed = !failed || batch->stack.may_have_gaps;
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
                strcmp(path, "-") ? path : "standard output",
                batch->kept_count ? "an input failed; --skip-failed would leave it out"
                : allowed         ? "every input failed"
                                  : "an input failed");
    return false;
}

static void add_stack_file(json_t *line, const void *fingerprint)
{
    cli_line_set_files(line, fingerprint, &(hp_fingerprint){0});
}

static void mark_failed(json_t *line, const void *cause)
{
    cli_line_mark_failed(line, cause);
}

bool cli_batch_record_stack(cli_batch *batch, bool written)
{
    if (!written)
        return cli_manifest_amend(batch->manifest, mark_failed, "the stack was not written");
    return *batch->stack_file.hash
               ? cli_manifest_amend(batch->manifest, add_stack_file, &batch->stack_file)
               : !batch->manifest->broken;
}
