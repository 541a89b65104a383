// Stand-in for IMPL_OP_CT. The FFTS+ tasks that it can lead to in GE are not modelled.
#pragma once

#include "register/op_impl_registry.h"

#define IMPL_OP_CT(op_type) IMPL_OP(op_type)
