#include "cmd/term/streams.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "cmd/memory.h"
#include "cmd/term/messages.h"
#include "io/descriptor.h"

static int output_failure; /* errno of the last write to standard output that failed */

static ssize_t write_output(void *cookie, const char *from, size_t bytes)
{
    (void)cookie;
    if (hp_descriptor_write(STDOUT_FILENO, from, bytes))
        return (ssize_t)bytes;
    output_failure = errno;
    return 0;
}

static ssize_t write_message(void *cookie, const char *from, size_t bytes)
{
    (void)cookie;
    return hp_descriptor_write(STDERR_FILENO, from, bytes) ? (ssize_t)bytes : 0;
}

static ssize_t read_input(void *cookie, char *to, size_t bytes)
{
    (void)cookie;
    return hp_descriptor_read(STDIN_FILENO, to, bytes);
}

void cli_streams_start(void)
{
    static char buffer[BUFSIZ];
    stdout = cli_need(fopencookie(NULL, "w", (cookie_io_functions_t){.write = write_output}));
    setvbuf(stdout, buffer, isatty(STDOUT_FILENO) ? _IOLBF : _IOFBF, sizeof buffer);
    stderr = cli_need(fopencookie(NULL, "w", (cookie_io_functions_t){.write = write_message}));
    setvbuf(stderr, NULL, _IONBF, 0);
}

bool cli_streams_flush(void)
{
    if (fflush(stdout) == 0 && !ferror(stdout))
        return true;
    if (output_failure != EPIPE)
        cli_say("standard output: cannot write it: %s", strerror(output_failure));
    clearerr(stdout);
    return false;
}

FILE *cli_streams_open_input(void)
{
    return fopencookie(NULL, "r", (cookie_io_functions_t){.read = read_input});
}
