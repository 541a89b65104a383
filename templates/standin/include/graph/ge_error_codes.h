// The older name of this header.
#pragma once

#include "graph/error_codes.h"
