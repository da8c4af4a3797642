/* One input's turn in a batch: it is written, stacked, checked, skipped or only listed. */
#ifndef HP_CMD_TASK_H
#define HP_CMD_TASK_H

#include "cmd/batch.h"
#include "pipeline/crew.h"

/* Says all that is to be said of the input, and counts it. `line` gets what is to come out in
 * order, to be freed, or NULL: its line of the manifest, or in a dry run its output's path. */
cli_outcome cli_task_run(cli_batch *batch, hp_hand *hand, char **line);

#endif
