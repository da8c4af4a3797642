/* Words of a command that is printed for a user to run. */
#ifndef HP_CMD_TERM_SHELL_H
#define HP_CMD_TERM_SHELL_H

/* `text` as one word for a shell, in quotes if it needs them. For the main thread. */
const char *cli_shell_word(const char *text);

#endif
