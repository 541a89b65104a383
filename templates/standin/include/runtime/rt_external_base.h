// Stand-in for the runtime's SoC query.
#pragma once

#include <stdint.h>

typedef int32_t rtError_t;
const rtError_t RT_ERROR_NONE = 0;

extern "C" rtError_t rtGetSocSpec(const char *label, const char *key, char *value, uint32_t room);
