/* All that goes to standard error, and names on standard output. Control characters are escaped, so
 * a message is one line and a file's name cannot drive the terminal. Any thread may call these. */
#ifndef HP_CMD_TERM_MESSAGES_H
#define HP_CMD_TERM_MESSAGES_H

#include "core/error.h"

enum { CLI_OK, CLI_FAILED, CLI_USAGE }; /* exit statuses */

/* "halfpix: TEXT" */
void cli_say(const char *format, ...) HP_PRINTF(1, 2);

/* Says what is wrong with the command line, and exits with CLI_USAGE. */
_Noreturn void cli_usage_error(const char *format, ...) HP_PRINTF(1, 2);

/* `input` stands in where the error names no file. It may be "-", or NULL for none. */
void cli_say_error(const char *input, const hp_error *error);

/* Also gives the hints, on a terminal, each once in a run. */
void cli_say_warnings(const char *input, const hp_warnings *warnings);

/* Prints a line on standard output, which is escaped only on a terminal. */
void cli_print_line(const char *text);

/* Keeps a line at the foot of the terminal, below any messages. "" takes it away. */
enum { CLI_STATUS_BYTES = 256 };
void cli_show_status(const char *text);

/* Takes it away, for a signal handler that then ends the process. */
void cli_abandon_status(void);

/* How messages name an input. */
const char *cli_input_name(const char *input);

#endif
