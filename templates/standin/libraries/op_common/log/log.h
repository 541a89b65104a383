// Another path to the operator library's log.
#pragma once

#include "log/log.h"
