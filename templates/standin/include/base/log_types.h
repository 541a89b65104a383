// Stand-in for the levels and modules of CANN's log.
#pragma once

#define DLOG_DEBUG 0x0
#define DLOG_INFO 0x1
#define DLOG_WARN 0x2
#define DLOG_ERROR 0x3
#define DLOG_NULL 0x4

#define MSG_LENGTH 1024

enum { HCCL = 3, RUNTIME = 7, APP = 33, AICPU = 36, FE = 39, GE = 45, TBE = 57, OP = 63 };
