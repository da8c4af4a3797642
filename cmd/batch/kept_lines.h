/* Which of a manifest's earlier lines outlast a run that does not renew them. The batch must have a
 * manifest. */
#ifndef HP_CMD_BATCH_KEPT_LINES_H
#define HP_CMD_BATCH_KEPT_LINES_H

#include "cmd/batch/attempt.h"

/* Marks as `kept` the earlier entries that have no input in this run but must stay. Call it before
 * cli_manifest_start. */
void cli_kept_lines_choose(cli_batch *batch);

/* After that: the earlier entry, under a name that no input has, of a result that replaced its
 * input and is the file at `path`. NULL if there is none. Thread-safe. */
const cli_manifest_entry *cli_kept_lines_find_stray(const cli_manifest *manifest, const char *path);

/* If the earlier line of the attempt's input says that an output replaced that input, returns the
 * line for the caller to free; else NULL. Thread-safe. */
json_t *cli_kept_lines_recall_replacement(const cli_attempt *attempt);

#endif
