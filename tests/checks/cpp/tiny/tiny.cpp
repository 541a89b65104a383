#include "register/op_impl_registry.h"
int Answer();
IMPL_OP(Tiny).CalcOpParam([](gert::ExeResGenerationContext *) -> UINT32 { return Answer(); });
