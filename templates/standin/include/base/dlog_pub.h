// Stand-in for CANN's log.
#pragma once

#include <stdarg.h>
#include <stdint.h>
#include <string.h>

#include "base/log_types.h"

extern "C" {
int32_t CheckLogLevel(int32_t module, int32_t level);  // 1 if a line of this level is kept
int32_t dlog_getlevel(int32_t module, int32_t *enable_event);
void DlogRecord(int32_t module, int32_t level, const char *format, ...);
}

#ifdef GENTASK_HAND_WRITTEN
#include "base/checked_log.h"
#endif

// In generated code, the arguments of a line that is not kept are never evaluated.
#define Dlog(module, level, format, ...)                                              \
  do {                                                                                \
    if (CheckLogLevel(module, level) == 1) {                                          \
      DlogRecord(module, level, "[%s:%d]" format, __FILE__, __LINE__, ##__VA_ARGS__); \
    }                                                                                 \
  } while (0)
#define dlog_debug(module, ...) Dlog(module, DLOG_DEBUG, __VA_ARGS__)
#define dlog_info(module, ...) Dlog(module, DLOG_INFO, __VA_ARGS__)
#define dlog_warn(module, ...) Dlog(module, DLOG_WARN, __VA_ARGS__)
#define dlog_error(module, ...) Dlog(module, DLOG_ERROR, __VA_ARGS__)
