/* Streams over the standard descriptors. The C library's own lose data on a descriptor that another
 * program has made non-blocking, as Node.js and ssh do; these wait. */
#ifndef HP_CMD_TERM_STREAMS_H
#define HP_CMD_TERM_STREAMS_H

#include <stdbool.h>
#include <stdio.h>

/* The program prints only to these, never to stdout or stderr. */
extern FILE *cli_stdout, *cli_stderr;
#define cli_printf(...) fprintf(cli_stdout, __VA_ARGS__)

/* Opens those two. Call it before anything is printed. If memory runs out it returns false, and
 * cli_stderr serves to say so. */
bool cli_streams_start(void);

/* Whether a write to cli_stdout has failed. ferror does not tell that under musl. */
bool cli_streams_failed(void);

/* Flushes cli_stdout. Returns the errno of a write that has failed since the last call, or 0. */
int cli_streams_flush(void);

/* Returns a stream that reads standard input, or NULL with errno set. The caller closes it, which
 * leaves the descriptor open. */
FILE *cli_streams_open_input(void);

#endif
