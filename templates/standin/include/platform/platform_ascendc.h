// Callbacks include this for NpuArch. Its PlatformAscendC belongs to tiling, and is left out.
#pragma once

#include "platform/soc_spec.h"
