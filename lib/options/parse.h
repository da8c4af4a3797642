/* Sorts the words of a command. No value is read yet. */
#ifndef HP_OPTIONS_PARSE_H
#define HP_OPTIONS_PARSE_H

#include "options/command.h"
#include "options/words.h"

/* Fills in `command` from at least one word, the first of which is a verb. The command points into
 * the words and the parser's arena. Returns false if the parser has failed. */
bool hp_command_parse(hp_command *command, hp_words words, const hp_grammar *grammar,
                      hp_parser *parser);

#endif
