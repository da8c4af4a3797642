/* The messages for a word that is no verb or option, each with a guess at what was meant. */
#ifndef HP_OPTIONS_UNKNOWN_H
#define HP_OPTIONS_UNKNOWN_H

#include "options/command.h"

/* `word` stands where the command's next verb should. */
void hp_refuse_verb(const hp_command *command, const char *word);

/* `word` starts with two dashes, and is no option of the command's last verb. */
void hp_refuse_long_option(const hp_command *command, const char *word);

/* `word` starts with one dash and holds `letter`, which is no option of that verb. */
void hp_refuse_letter(const hp_command *command, const char *word, char letter);

#endif
