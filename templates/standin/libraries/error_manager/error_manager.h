// Stand-in for the older name of CANN's error reports.
#pragma once

#include "base/err_msg.h"

#define REPORT_INNER_ERROR REPORT_INNER_ERR_MSG
#define REPORT_CALL_ERROR REPORT_INNER_ERR_MSG
