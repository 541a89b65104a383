// Stand-in for the most used functions of the bounds-checking C library.
#pragma once

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EOK 0
typedef int errno_t;

extern "C" {
errno_t memcpy_s(void *target, size_t room, const void *source, size_t count);
errno_t memset_s(void *target, size_t room, int byte, size_t count);
errno_t strcpy_s(char *target, size_t room, const char *source);
}

inline int vsnprintf_s(char *target, size_t room, size_t count, const char *format, va_list values) {
  const size_t limit = count < room ? count + 1 : room;
  const int length = vsnprintf(target, limit, format, values);
  return length >= 0 && static_cast<size_t>(length) < limit ? length : -1;
}
