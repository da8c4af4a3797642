/* The curves between a sample and the light that it stands for. They use only operations that round
 * the same way everywhere, and so give the same bits. */
#ifndef HP_CODECS_COLOUR_CURVE_H
#define HP_CODECS_COLOUR_CURVE_H

typedef struct {
    enum { HP_CURVE_SRGB, HP_CURVE_POWER, HP_CURVE_PQ, HP_CURVE_HLG } kind;
    double exponent; /* of HP_CURVE_POWER: the light is the sample to this power */
} hp_curve;

/* HLG's light is that of the scene. A display multiplies it by the luminance to this power. */
#define HP_HLG_DISPLAY_POWER 0.2

/* `base` to the power of a positive `exponent`, to about 14 digits. 0 if the base is not over 0. */
double hp_power(double base, double exponent);

/* The light of a sample from 0 to 1, where 1 is white. PQ goes on above that, since its white is
 * 203 cd/m2. HLG's is the light of the scene, from 0 to 1. */
double hp_curve_to_light(hp_curve curve, double sample);

/* The sRGB sample of any light. It goes on above 1, and in a straight line below 0. */
double hp_light_to_srgb(double light);

/* How many times as bright as white the peak of HLG's display is. */
#define HP_HLG_PEAK (1000.0 / 203)

#endif
