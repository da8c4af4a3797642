/* The end of a batch under --stack. */
#ifndef HP_CMD_BATCH_BATCH_STACK_H
#define HP_CMD_BATCH_BATCH_STACK_H

#include "cmd/batch/batch_state.h"

/* Notes that the result of chosen input `index` is in the stack. Call it in input order. */
void cli_batch_keep_in_stack(cli_batch *batch, int64_t index);

/* Puts the stack in place if the number of inputs that `failed` allows. If not, says why. */
bool cli_batch_finish_stack(cli_batch *batch, int64_t failed);

/* Tells a finished manifest's lines what has become of the stack. */
bool cli_batch_record_stack(cli_batch *batch, bool written);

#endif
