// Stand-in for CANN's error reports, which go to the log here.
#pragma once

#include "base/dlog_pub.h"

#define REPORT_INNER_ERR_MSG(code, ...) dlog_error(OP, __VA_ARGS__)
