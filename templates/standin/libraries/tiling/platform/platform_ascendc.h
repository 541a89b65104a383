// Another path to the SoC queries of tiling.
#pragma once

#include "platform/platform_ascendc.h"
