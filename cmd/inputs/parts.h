/* Makes inputs of the parts of an input. Each result and its texts are in `arena`, and `whole` must
 * outlast it. These are thread-safe, and exit if memory runs out. */
#ifndef HP_CMD_INPUTS_PARTS_H
#define HP_CMD_INPUTS_PARTS_H

#include "cmd/inputs/list.h"

/* The member of the archive `whole` that is called `member`, as `repeats` earlier ones are too. */
cli_input *cli_member_input(const cli_input *whole, const char *member, int64_t repeats,
                            const hp_codec *format, hp_source source, hp_arena *arena);

/* Frame `number` of `whole`, which is called STEM-000000.EXT. */
cli_input *cli_frame_input(const cli_input *whole, int64_t number, const hp_codec *format,
                           hp_source source, hp_arena *arena);

/* Item `number` of the result of `whole`, named likewise. `format` is that of `whole`, or NULL. */
cli_input *cli_item_input(const cli_input *whole, int64_t number, const hp_codec *format,
                          hp_arena *arena);

/* Makes `error`, which item `number` has met, an error of the whole input. Returns false. */
bool cli_item_fail(hp_error *error, int64_t number);

#endif
