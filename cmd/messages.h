/* All that goes to standard error. Control characters are escaped, so a message is one line and a
 * file's name cannot drive the terminal. Threads may call any of these. */
#ifndef HP_CMD_MESSAGES_H
#define HP_CMD_MESSAGES_H

#include "core/error.h"

/* "halfpix: TEXT" */
void cli_say(const char *format, ...) HP_PRINTF(1, 2);

/* Says what is wrong with the command line, and exits with CLI_USAGE. */
_Noreturn void cli_usage_error(const char *format, ...) HP_PRINTF(1, 2);

/* `input` stands in where the error names no file. It may be "-", or NULL for none. */
void cli_say_error(const char *input, const hp_error *error);
void cli_say_warnings(const char *input, const hp_warnings *warnings);

/* How messages name an input. */
const char *cli_input_name(const char *input);

#endif
