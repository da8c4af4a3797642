/* The program's entry: signals, dispatch, and the last check of standard output. */
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cmd/args/help.h"
#include "cmd/args/options.h"
#include "cmd/commands/commands.h"
#include "cmd/commands/run.h"
#include "cmd/files/temporary.h"
#include "cmd/memory.h"
#include "cmd/term/json.h"
#include "cmd/term/messages.h"
#include "cmd/term/streams.h"
#include "options/parse.h"

/* Dies of the same signal, which is how a shell knows to stop the loop around us. */
static void clean_up_and_die(int number)
{
    cli_temporary_remove_all();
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
    if (!cli_flush_output())
        _exit(CLI_FAILED);
}

static void exit_on_mistake(const hp_error *error)
{
    if (error->out_of_memory)
        cli_out_of_memory();
    cli_usage_error("%s", error->text);
}

int main(int argc, char **argv)
{
    if (!cli_streams_start())
        cli_out_of_memory();
    atexit(check_standard_output);
    if (argc < 2)
        cli_usage_error("no command; try 'halfpix resize --size 800x photo.jpg -o small.jpg', or "
                        "'halfpix help'");
    if (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0) {
        if (argc != 3 || argv[2][0] == '-')
            return cli_print_help(&cli_grammar, NULL);
        argv[1] = "help";
    }
    if (strcmp(argv[1], "--version") == 0) {
        cli_printf("halfpix %s\n", HP_VERSION);
        return CLI_OK;
    }
    handle_signals();
    atexit(cli_temporary_remove_all); /* libarchive exits if it runs out of memory */
    at_quick_exit(cli_temporary_remove_all);
    cli_json_exit_without_memory();
    hp_command command;
    static hp_arena lasting;
    static hp_parser parser = {&lasting, .on_mistake = exit_on_mistake};
    hp_words words = {(const char *const *)argv + 1, argc - 1};
    hp_command_parse(&command, words, &cli_grammar, &parser);
    if (command.shared[CLI_HELP].text)
        return cli_print_help(&cli_grammar, command.clauses[command.clause_count - 1].verb);
    cli_quiet = command.shared[CLI_QUIET].text;
    const hp_verb *verb = command.clauses[0].verb;
    return verb->run ? verb->run(&command) : cli_run_steps(&command);
}
