/* The file of a batch under --stack, from opening it to putting it in place. One thread at a time
 * may call these. */
#ifndef HP_CMD_BATCH_STACK_H
#define HP_CMD_BATCH_STACK_H

#include "cmd/batch/result.h"

/* Opens the files behind the batch's `stack`, unless they are open. Returns false with `error`
 * set. */
bool cli_batch_open_stack(cli_batch *batch, hp_error *error);

/* Notes that the result of chosen input `index` is in the stack. Call it in input order. */
void cli_batch_keep_in_stack(cli_batch *batch, int64_t index);

/* The same in a batch with parts, where the `result` of `input` has yet to go in. If it cannot,
 * this prints why and revokes it. */
void cli_batch_append_to_stack(cli_batch *batch, const cli_input *input, cli_result *result);

/* Puts the stack in place, unless inputs have `failed` and --skip-failed is not given. Returns
 * whether it did. If not, the cause has been printed. */
bool cli_batch_finish_stack(cli_batch *batch, int64_t failed);

/* Amends the finished manifest: its lines get the stack's fingerprint if that was `written`, and
 * otherwise become failures. Returns whether the manifest is whole. */
bool cli_batch_record_stack(cli_batch *batch, bool written);

/* Frees the stack's memory, and discards its file unless that is in place. Safe without a stack. */
void cli_batch_close_stack(cli_batch *batch);

#endif
