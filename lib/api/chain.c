#include "api/chain.h"

#include <string.h>

#include "api/context.h"
#include "options/parse.h"
#include "pipeline/side_input.h"
#include "steps/preset.h"
#include "steps/shared_options.h"
#include "steps/steps.h"

static const hp_grammar grammar = {{hp_steps}, {hp_shared_options}};

static bool read_chain(halfpix_chain *chain, hp_words words, hp_parser *parser)
{
    /* So that a line of `halfpix preset --list` can be pasted whole. */
    if (words.count > 0 && strcmp(words.at[0], "halfpix") == 0)
        words = (hp_words){words.at + 1, words.count - 1};
    if (words.count == 0)
        hp_refuse(parser, "the chain is empty; start it with a step, such as resize");
    hp_command command;
    if (!hp_command_parse(&command, words, &grammar, parser))
        return false;
    if (command.input_count > 0)
        hp_refuse(parser,
                  "'%.200s' is no step or option; inputs are given to the call that runs "
                  "the chain",
                  command.inputs[0]);
    for (int option = HP_PRESET_PRINT; option <= HP_PRESET_LIST; option++)
        if (hp_presets_given(&command, option))
            hp_refuse(parser, "preset --%s prints, so only the halfpix program has it",
                      hp_preset_step.options[option].name);
    if (hp_presets_given(&command, HP_PRESET_ALL_TENSORS))
        hp_refuse(parser, "only the halfpix program has --all-tensors; leave it out, and call "
                          "halfpix_process, or in Python halfpix.Processor");
    if (!hp_presets_expand(&command))
        return false;
    chain->recipe = hp_recipe_of(&command);
    chain->recipe.format = &hp_raw_codec;
    chain->bindings = hp_parser_alloc(parser, command.clause_count, sizeof *chain->bindings);
    for (int i = 0; chain->bindings && i < command.clause_count; i++)
        chain->bindings[i].options_bytes = command.clauses[i].verb->settings_bytes;
    return hp_recipe_add_steps(&chain->recipe, &command);
}

static bool load_side_inputs(halfpix_context *context, halfpix_chain *chain)
{
    hp_recipe recipe = chain->recipe;
    recipe.engine = context->engine;
    for (const hp_step *step = recipe.steps; step < recipe.steps + recipe.step_count; step++) {
        if (!step->side_input || hp_step_binding_name(step))
            continue;
        hp_subject subject = {step->side_input->file, -1, false};
        hp_source source = {.path = subject.file};
        hp_warnings warnings;
        hp_error error;
        if (!hp_side_input_load(step, source, &recipe, &chain->arena, &warnings, &error))
            return hp_call_fail(context, HALFPIX_BAD_CHAIN, subject, &error);
        if (!hp_call_warn(context, subject, &warnings))
            return false;
    }
    return true;
}

/* Makes a chain of the words, which lie in the parser's arena, and ends the call. */
static halfpix_status finish(halfpix_context *context, hp_words words, hp_parser *parser,
                             halfpix_chain **result)
{
    halfpix_chain *chain = hp_parser_alloc(parser, 1, sizeof *chain);
    if (!chain || !read_chain(chain, words, parser)) {
        hp_call_fail(context, HALFPIX_BAD_CHAIN, HP_NO_SUBJECT, &parser->error);
        hp_arena_free(parser->arena);
        return hp_call_end(context);
    }
    chain->arena = *parser->arena;
    if (load_side_inputs(context, chain))
        *result = chain;
    else
        halfpix_chain_free(chain);
    return hp_call_end(context);
}

static bool begin(halfpix_context *context, halfpix_chain **chain)
{
    if (chain)
        *chain = NULL;
    return hp_call_begin(context) && hp_call_needs(context, chain, "chain");
}

halfpix_status halfpix_chain_parse(halfpix_context *context, const char *text,
                                   halfpix_chain **chain)
{
    if (!begin(context, chain) || !hp_call_needs(context, text, "text"))
        return hp_call_end(context);
    hp_parser parser = {&(hp_arena){0}};
    return finish(context, hp_words_split(&parser, text), &parser, chain);
}

halfpix_status halfpix_chain_parse_words(halfpix_context *context, const char *const *words,
                                         size_t count, halfpix_chain **chain)
{
    bool ok = begin(context, chain) && (count == 0 || hp_call_needs(context, words, "words"));
    for (size_t i = 0; ok && i < count; i++)
        ok = hp_call_needs(context, words[i], "words[i]");
    if (!ok)
        return hp_call_end(context);
    hp_parser parser = {&(hp_arena){0}};
    return finish(context, hp_words_copy(&parser, words, count), &parser, chain);
}

void halfpix_chain_free(halfpix_chain *chain)
{
    if (!chain)
        return;
    for (int i = 0; i < chain->recipe.step_count; i++)
        halfpix_tensor_free(chain->bindings[i].converted);
    hp_arena arena = chain->arena;
    hp_arena_free(&arena);
}
