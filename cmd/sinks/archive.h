/* Writes units as the members of a tar archive, in their order. A sample in which a picture fails
 * or is too small is left out whole. cli_tar_sink makes one archive of all inputs. These functions
 * are for the sink of files, which makes one of each archive. */
#ifndef HP_CMD_SINKS_ARCHIVE_H
#define HP_CMD_SINKS_ARCHIVE_H

#include "cmd/batch/unit.h"

/* As a sink's `claim`, for the unit of an archive. It and its parts get a `joint` of their own. */
bool cli_archive_claim_own(cli_unit *container);

/* As a sink's `end_in_order`, for each of those units. */
void cli_archive_end_own(cli_unit *unit);

#endif
