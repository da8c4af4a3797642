/* The program's entry: signals, dispatch, and the last check of standard output. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cmd/args/common.h"
#include "cmd/args/help.h"
#include "cmd/args/parse.h"
#include "cmd/commands/run.h"
#include "cmd/term/messages.h"
#include "cmd/term/streams.h"
#include "io/temporary.h"

/* Dies of the same signal, which is how a shell knows to stop the loop around us. */
static void clean_up_and_die(int number)
{
    hp_temporary_remove_all();
    cli_abandon_status();
    signal(number, SIG_DFL);
    raise(number);
}

static void handle_signals(void)
{
    static const int fatal[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXCPU};
    struct sigaction action = {.sa_handler = clean_up_and_die}, inherited;
    sigfillset(&action.sa_mask);
    for (int i = 0; i < HP_COUNT(fatal); i++)
        if (sigaction(fatal[i], NULL, &inherited) == 0 && inherited.sa_handler != SIG_IGN)
            sigaction(fatal[i], &action, NULL);
    /* These become failed writes, which have messages and clean up. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
}

static void check_standard_output(void)
{
    if (!cli_streams_flush())
        _exit(CLI_FAILED);
}

static void tell_of_wait(const char *temporary)
{
    cli_say("%s: another run is writing this temporary file; waiting for it to finish", temporary);
}

int main(int argc, char **argv)
{
    cli_streams_start();
    atexit(check_standard_output);
    if (argc < 2)
        cli_usage_error("no command; try 'halfpix resize --size 800x photo.jpg -o small.jpg', or "
                        "'halfpix help'");
    if (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0) {
        if (argc != 3 || argv[2][0] == '-')
            return cli_print_help(NULL);
        argv[1] = "help";
    }
    if (strcmp(argv[1], "--version") == 0) {
        puts("halfpix " HP_VERSION);
        return CLI_OK;
    }
    handle_signals();
    cli_command command;
    cli_parse(argc - 1, argv + 1, &command);
    if (!command.common[CLI_QUIET].text)
        hp_temporary_on_wait(tell_of_wait);
    const cli_verb *verb = command.clauses[0].verb;
    return verb->run ? verb->run(&command) : cli_run_steps(&command);
}
