#include "core/serial.h"

#include <stdatomic.h>

uint64_t hp_serial_next(void)
{
    static _Atomic uint64_t last;
    return ++last;
}
