/* The names that Debian's builds of the codec libraries take from glibc, and that musl lacks. With
 * these, scripts/test-musl can load those libraries. None checks the room that it is told of. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void *__memcpy_chk(void *to, const void *from, size_t bytes, size_t room)
{
    return memcpy(to, from, bytes);
}

void *__memmove_chk(void *to, const void *from, size_t bytes, size_t room)
{
    return memmove(to, from, bytes);
}

void *__memset_chk(void *to, int byte, size_t bytes, size_t room)
{
    return memset(to, byte, bytes);
}

char *__stpcpy_chk(char *to, const char *from, size_t room)
{
    return stpcpy(to, from);
}

char *__strncpy_chk(char *to, const char *from, size_t bytes, size_t room)
{
    return strncpy(to, from, bytes);
}

void __longjmp_chk(jmp_buf place, int value)
{
    longjmp(place, value);
}

int __vsnprintf_chk(char *to, size_t bytes, int level, size_t room, const char *format,
                    va_list arguments)
{
    return vsnprintf(to, bytes, format, arguments);
}

int __snprintf_chk(char *to, size_t bytes, int level, size_t room, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(to, bytes, format, arguments);
    va_end(arguments);
    return length;
}

int __fprintf_chk(FILE *file, int level, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = vfprintf(file, format, arguments);
    va_end(arguments);
    return length;
}
