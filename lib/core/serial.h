/* Numbers by which a cache knows a thing. Its address would not do, since that may serve another
 * thing later. */
#ifndef HP_CORE_SERIAL_H
#define HP_CORE_SERIAL_H

#include <stdint.h>

/* A number that no other call returns, and never 0. Any thread may call this. */
uint64_t hp_serial_next(void);

#endif
