#include "models/chain_text.h"

#include <float.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

HP_PRINTF(3, 0)
static void append(hp_chain_text *chain, const char *joint, const char *format, va_list arguments)
{
    char words[HP_MESSAGE_BYTES];
    vsnprintf(words, sizeof words, format, arguments);
    chain->text = hp_parser_print(chain->parser, "%s%s%s", chain->text ? chain->text : "",
                                  chain->text ? joint : "", words);
}

void hp_text_step(hp_chain_text *chain, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    append(chain, " then ", format, arguments);
    va_end(arguments);
}

void hp_text_add(hp_chain_text *chain, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    append(chain, "", format, arguments);
    va_end(arguments);
}

void hp_text_numbers(hp_chain_text *chain, const char *option, const float *numbers, int count)
{
    bool alike = true;
    for (int i = 1; i < count; i++)
        alike &= numbers[i] == numbers[0];
    hp_text_add(chain, " %s ", option);
    for (int i = 0; i < (alike ? 1 : count); i++) {
        char text[32];
        /* %g leaves out trailing zeros, so there is no need to try fewer digits. */
        for (int digits = FLT_DIG; digits <= FLT_DECIMAL_DIG; digits++) {
            snprintf(text, sizeof text, "%.*g", digits, (double)numbers[i]);
            if ((float)strtod(text, NULL) == numbers[i])
                break;
        }
        hp_text_add(chain, "%s%s", i ? "," : "", text);
    }
}

static void reach(hp_chain_text *chain, double width, double height)
{
    chain->least[0] = width;
    chain->least[1] = height;
}

void hp_text_resize(hp_chain_text *chain, double width, double height)
{
    hp_text_step(chain, "resize --size %.0fx%.0f", width, height);
    reach(chain, width, height);
}

void hp_text_resize_short(hp_chain_text *chain, double side)
{
    hp_text_step(chain, "resize --short %.0f", side);
    reach(chain, side, side);
}

void hp_text_crop(hp_chain_text *chain, double width, double height, const char *for_pad,
                  const char *for_crop)
{
    if (chain->least[0] < width || chain->least[1] < height)
        hp_text_step(chain, "pad --at-least %.0fx%.0f%s", width, height, for_pad);
    hp_text_step(chain, "crop --size %.0fx%.0f%s", width, height, for_crop);
    reach(chain, width, height);
}

void hp_text_window(hp_chain_text *chain, double x, double y, double width, double height)
{
    hp_text_step(chain, "crop --size %.0fx%.0f --at %.0f,%.0f", width, height, x, y);
    reach(chain, width, height);
}

void hp_text_tile(hp_chain_text *chain, double width, double height)
{
    hp_text_step(chain, "tile --size %.0fx%.0f", width, height);
    reach(chain, width, height);
}
