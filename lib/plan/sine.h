/* The sine, with the same bits on every machine.
 *
 * The last bit of sin() and cos() differs between C libraries, and in glibc between processors with
 * and without FMA. That is enough to change samples of a large rotated image. */
#ifndef HP_PLAN_SINE_H
#define HP_PLAN_SINE_H

#include <stdint.h>

/* Sets each of `count` `angles`, in radians within +-10, to sin(angle + quarters * pi / 2), to
 * within 2 units in the last place. One more quarter gives the cosine. Samples depend on its bits,
 * so it may never change. */
void hp_sines(double *angles, int64_t count, int quarters);

#endif
