#pragma once

#include <cstdint>

namespace gentask_standin {
extern int32_t g_log_level;  // lines below it are dropped
}
