/* For the modules that catch C++ exceptions. */
#ifndef HP_CODECS_EXCEPTIONS_H
#define HP_CODECS_EXCEPTIONS_H

#include <cstdlib>
#include <exception>

/* A thread's first exception makes the loader allocate that thread's storage for libstdc++, and
 * end the process if it cannot. That exception may well be for a lack of memory, so this makes the
 * allocation beforehand. Returns false if there is no room for it. */
static inline bool hp_ready_to_throw()
{
    enum { AMPLE_BYTES = 16 << 10 };
    void *volatile room = std::malloc(AMPLE_BYTES);
    const bool enough = room != nullptr;
    std::free(room);
    volatile int under_way = enough ? std::uncaught_exceptions() : 0;
    (void)under_way;
    return enough;
}

#endif
