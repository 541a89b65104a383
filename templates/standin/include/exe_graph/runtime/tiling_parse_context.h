// GE's path to one of the contexts that only have to compile.
#pragma once

#include "register/other_contexts.h"
