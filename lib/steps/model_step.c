#include "steps/model_step.h"

#include "options/parse.h"
#include "plan/fork.h"

/* Appends the steps of `text`, which may be NULL. */
static bool plan_text(hp_chain *chain, const char *text, const hp_grammar *grammar, hp_error *error)
{
    hp_parser parser = {chain->arena};
    hp_command command;
    if (!text)
        return true;
    hp_command_parse(&command, hp_words_split(&parser, text), grammar, &parser);
    for (int i = 0; !parser.failed && i < command.clause_count; i++) {
        const hp_verb *verb = command.clauses[i].verb;
        hp_step_request request = {&parser, command.clauses[i].args,
                                   hp_parser_alloc(&parser, 1, verb->settings_bytes)};
        hp_step step = request.settings ? verb->build(&request) : (hp_step){0};
        if (step.plan && !parser.failed && !step.plan(chain, step.options, error))
            return false;
    }
    if (parser.failed)
        *error = parser.error;
    return !parser.failed;
}

static bool plan_pieces(hp_chain *chain, const hp_model_use *use, hp_error *error)
{
    hp_shape in = chain->tensor.shape;
    if (in.n > 1 || chain->rank == 5)
        return hp_fail(error,
                       "this model's steps depend on a picture's size, so it takes one picture "
                       "and not shape %s; add --split to a run that comes first",
                       hp_chain_shape_text(chain).text);
    hp_parser parser = {chain->arena};
    const hp_pieces *pieces =
        hp_model_pieces(&use->model, (hp_sides){(double)in.w, (double)in.h}, &parser);
    if (!pieces) {
        *error = parser.error;
        return false;
    }
    if (!plan_text(chain, pieces->common.text, use->grammar, error))
        return false;
    if (pieces->count <= 1 && !pieces->least_items) {
        chain->rank = pieces->as_items ? 4 : chain->rank;
        return plan_text(chain, pieces->piece->steps.text, use->grammar, error);
    }
    hp_fork *fork = hp_fork_begin(chain, pieces->count, error);
    for (int i = 0; fork && i < fork->count; i++)
        if (!plan_text(&fork->branches[i], pieces->piece[i].steps.text, use->grammar, error))
            return false;
    return fork && hp_fork_join(chain, fork, (int64_t)pieces->least_items, error);
}

static bool plan(hp_chain *chain, const void *options, hp_error *error)
{
    const hp_model_use *use = options;
    if (chain->from_image && chain->kept != HP_U8)
        return hp_fail(error,
                       "its samples are not of 8 bits, and Pillow would cut or clip them; make the "
                       "8-bit copy that you mean, as convert-fp32 --depth 8 -o COPY.png does");
    return !use->model.by_size || plan_pieces(chain, use, error);
}

static hp_step build(const hp_step_request *request)
{
    const hp_model_use *use = (const hp_model_use *)request->args;
    return (hp_step){plan, use, .any_shape = !use->model.by_size, .blends = use->model.by_size,
                     .makes_patches = use->model.cuts_patches};
}

hp_clause hp_model_clause(hp_model_use *use, const hp_command *command)
{
    static const hp_option options[] = {{"from", "SETTINGS"}, {0}};
    static const hp_verb verb = {.name = "preset", .options = options, .build = build};
    const hp_model *model = &use->model;
    use->grammar = command->grammar;
    use->arg = (hp_arg){
        options, command->parser,
        hp_parser_print(command->parser, "%s %s %s", model->class ? model->class->name : "",
                        model->pillow ? "pillow" : "", model->class ? model->settings : ""),
        1};
    return (hp_clause){&verb, &use->arg};
}

const hp_model_use *hp_model_of_step(const hp_step *step)
{
    return step->plan == plan ? step->options : NULL;
}
