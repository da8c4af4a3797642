/* All that goes to standard error, and names on standard output. Control characters are escaped, so
 * a message is one line and a file's name cannot drive the terminal. Any thread may call these.
 * Each `input` is a path as the user gave it, so "-" is standard input. */
#ifndef HP_CMD_TERM_MESSAGES_H
#define HP_CMD_TERM_MESSAGES_H

#include "core/error.h"

enum { CLI_OK, CLI_FAILED, CLI_USAGE }; /* exit statuses */

extern bool cli_quiet; /* stands for --quiet; it is set before there are threads */

/* Prints "halfpix: TEXT", where TEXT is formatted as by printf. */
void cli_say(const char *format, ...) HP_PRINTF(1, 2);

/* Says in that way what is wrong with the command line, and exits with CLI_USAGE. */
_Noreturn void cli_usage_error(const char *format, ...) HP_PRINTF(1, 2);

/* Prints `error` after the name of its file or, if it has none, of `input`, which may be NULL. */
void cli_say_error(const char *input, const hp_error *error);

/* Unless `cli_quiet` is set, these print the warning `text` or all `warnings` about `input`, which
 * is NULL for a fill. A terminal also gets the latter's hints, each once in a run. */
void cli_warn(const char *input, const char *text);
void cli_say_warnings(const char *input, const hp_warnings *warnings);

/* Prints `text` and a newline on standard output. It is escaped only on a terminal. */
void cli_print_line(const char *text);

/* Flushes standard output, and returns whether all of it has been written. If not it says why,
 * once, unless the reader has merely had enough, as `head` does. */
bool cli_flush_output(void);

/* Keeps `text` as a status line at the foot of the terminal, below any messages. It is copied, up
 * to CLI_STATUS_BYTES, and "" takes the line away. */
enum { CLI_STATUS_BYTES = 256 };
void cli_show_status(const char *text);

/* Takes the status line away. It is safe in a signal handler, and the process must then end. */
void cli_abandon_status(void);

/* Return what messages call `input` or `output`: the same text, or a constant. */
const char *cli_input_name(const char *input);
const char *cli_output_name(const char *output);

#endif
