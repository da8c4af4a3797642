#include "cmd/term/streams.h"

#include <errno.h>
#include <stdatomic.h>
#include <unistd.h>

#include "io/descriptor.h"

FILE *cli_stdout, *cli_stderr;

static atomic_int output_failure; /* errno of the last write to standard output that failed */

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

bool cli_streams_start(void)
{
    static char buffer[BUFSIZ];
    cli_stdout = fopencookie(NULL, "w", (cookie_io_functions_t){.write = write_output});
    cli_stderr = fopencookie(NULL, "w", (cookie_io_functions_t){.write = write_message});
    if (!cli_stdout || !cli_stderr) {
        cli_stderr = stderr;
        return false;
    }
    setvbuf(cli_stdout, buffer, isatty(STDOUT_FILENO) ? _IOLBF : _IOFBF, sizeof buffer);
    setvbuf(cli_stderr, NULL, _IONBF, 0);
    return true;
}

bool cli_streams_failed(void)
{
    return output_failure != 0;
}

int cli_streams_flush(void)
{
    fflush(cli_stdout);
    return atomic_exchange(&output_failure, 0);
}

FILE *cli_streams_open_input(void)
{
    return fopencookie(NULL, "r", (cookie_io_functions_t){.read = read_input});
}
