/* A processor's rescaling and normalizing, with the roundings of its back end.
 *
 * halfpix's samples are level / 255, rounded to fp32. Times 255, each is its level again, exactly.
 */
#include "models/processor_parts.h"

static void combine(hp_chain_text *chain, const char *operation, float operand)
{
    hp_text_step(chain, "combine --op %s", operation);
    hp_text_numbers(chain, "--with", &operand, 1);
}

static bool quotient_is_product(float numerator, float denominator, double factor)
{
    for (int level = 1; level <= 255; level++)
        if ((float)level * numerator / denominator != (float)(level * factor))
            return false;
    return true;
}

/* The PIL back end multiplies in fp64. A fraction of whole numbers gives the same in fp32. */
static void rescale_like_numpy(const hp_processor *processor, double factor)
{
    enum { LARGEST = 1 << 16 }; /* its product with a level is still exact */
    if (quotient_is_product(1, 255, factor))
        return;
    for (int numerator = 1; numerator <= LARGEST; numerator++) {
        float denominator = (float)(numerator / factor);
        if (!quotient_is_product((float)numerator, denominator, factor))
            continue;
        combine(processor->chain, "multiply", 255);
        if (numerator > 1)
            combine(processor->chain, "multiply", (float)numerator);
        combine(processor->chain, "divide", denominator);
        return;
    }
    hp_config_unsupported(processor->config, "rescale_factor");
}

/* Adds a step that subtracts `mean`, if not NULL, and divides by `std`, each times `unit`. */
static void normalize(hp_chain_text *chain, const double *mean, const double *std, float unit,
                      bool bgr)
{
    hp_text_step(chain, "normalize");
    const double *lists[] = {mean, std};
    for (int i = mean ? 0 : 1; i < 2; i++) {
        float numbers[3];
        for (int c = 0; c < 3; c++)
            numbers[c] = (float)lists[i][bgr ? 2 - c : c] * unit;
        hp_text_numbers(chain, i ? "--std" : "--mean", numbers, 3);
    }
}

static float nearest_bf16(float number)
{
    enum { BITS = 8 };
    int exponent;
    float fraction = frexpf(number, &exponent);
    return ldexpf(rintf(ldexpf(fraction, BITS)), exponent - BITS);
}

/* Rounds the numbers, and each result, to bfloat16. */
static void scale_in_bf16(hp_chain_text *chain, double factor, hp_normalization numbers)
{
    combine(chain, "multiply", 255);
    combine(chain, "multiply", (float)factor);
    const double *lists[] = {numbers.mean, numbers.std};
    for (int i = 0; i < 2; i++) {
        float rounded[3];
        for (int c = 0; c < 3; c++)
            rounded[c] = nearest_bf16((float)lists[i][c]);
        hp_text_step(chain, "convert-bf16 then normalize");
        hp_text_numbers(chain, i ? "--std" : "--mean", rounded, 3);
    }
    hp_text_step(chain, "convert-bf16");
}

static hp_normalization read_normalization(const hp_processor *processor)
{
    hp_config *config = processor->config;
    const hp_normalization *usual = processor->class->normalization;
    hp_normalization numbers = usual ? *usual : (hp_normalization){0};
    if (!usual && !(hp_config_value(config, "image_mean") && hp_config_value(config, "image_std")))
        hp_config_refuse(config, "do_normalize", "needs an \"image_mean\" and an \"image_std\"");
    hp_config_colour(config, "image_mean", numbers.mean);
    hp_config_colour(config, "image_std", numbers.std);
    for (int c = 0; c < 3; c++)
        if ((float)numbers.std[c] == 0)
            hp_config_refuse(config, "image_std", "would divide by 0");
    return numbers;
}

/* Whether a step is on. With `never`, the class lacks it. */
static bool is_on(hp_config *config, const char *key, bool by_default, bool never)
{
    bool on = hp_config_flag(config, key, by_default && !never);
    if (on && never)
        hp_config_unsupported(config, key);
    return on;
}

bool hp_processor_write_scaling(const hp_processor *processor, bool bgr)
{
    hp_config *config = processor->config;
    hp_chain_text *chain = processor->chain;
    bool floats = hp_processor_has(processor, HP_RESIZES_FLOATS);
    bool rescales =
        is_on(config, "do_rescale", true, hp_processor_has(processor, HP_NEVER_RESCALES));
    if (hp_processor_has(processor, HP_BARE_RESCALE))
        rescales = hp_config_flag(config, "rescale", rescales);
    if (floats && !rescales)
        hp_config_unsupported(config, "do_rescale");
    bool normalizes = is_on(config, "do_normalize", !hp_processor_has(processor, HP_NORMALIZE_OFF),
                            hp_processor_has(processor, HP_NEVER_NORMALIZES));
    bool has_top = hp_processor_has(processor, HP_HAS_TOP);
    bool offset = has_top && hp_config_flag(config, "rescale_offset", false) && rescales;
    bool divides_again = has_top && hp_config_flag(config, "include_top", true);
    double usual = processor->class->rescale_factor ? processor->class->rescale_factor : 1.0 / 255;
    double factor = rescales ? hp_config_factor(config, "rescale_factor", usual) : 1;
    hp_normalization numbers =
        normalizes || divides_again ? read_normalization(processor) : (hp_normalization){0};
    if (!rescales && !normalizes && !divides_again)
        return false;

    if (hp_processor_has(processor, HP_IN_BF16) && rescales && normalizes) {
        scale_in_bf16(chain, factor, numbers);
        return true;
    }

    /* The torchvision back end scales the mean and the deviation rather than the samples. */
    bool fused = !processor->pillow && !floats && normalizes && !offset;
    if (fused || !rescales) {
        combine(chain, "multiply", 255);
    } else if (processor->pillow) {
        rescale_like_numpy(processor, factor);
    } else if (!floats || factor != 1.0 / 255) {
        combine(chain, "multiply", 255);
        combine(chain, "multiply", (float)factor);
    }
    if (offset)
        combine(chain, "subtract", 1);
    if (normalizes)
        normalize(chain, numbers.mean, numbers.std, fused ? (float)(1 / factor) : 1, bgr);
    if (divides_again)
        normalize(chain, NULL, numbers.std, 1, bgr);
    return true;
}
