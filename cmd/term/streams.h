/* The C library's streams over the standard descriptors. Its own lose data on a descriptor that
 * another program has made non-blocking, as Node.js and ssh do; these wait. */
#ifndef HP_CMD_TERM_STREAMS_H
#define HP_CMD_TERM_STREAMS_H

#include <stdbool.h>
#include <stdio.h>

/* Replaces stdout and stderr. Call it before anything is printed. */
void cli_streams_start(void);

/* Flushes stdout, and returns whether all of it has been written. If not it says why, once, unless
 * the reader has merely had enough, as `head` does. */
bool cli_streams_flush(void);

/* A stream that reads standard input, and leaves it open when it is closed. */
FILE *cli_streams_open_input(void);

#endif
