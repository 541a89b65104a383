// Stand-in for IMPL_OP, with the two callbacks that make tasks.
#pragma once

#include <cstdlib>
#include <string>
#include <unordered_set>

#include "exe_graph/runtime/exe_res_generation_context.h"

typedef unsigned int UINT32;

namespace gert {
class OpImplRegisterV2 {
 public:
  using OpCalcParamKernelFunc = UINT32 (*)(ExeResGenerationContext *context);
  using OpGenTaskKernelFunc = UINT32 (*)(const ExeResGenerationContext *context,
                                         std::vector<std::vector<uint8_t>> &tasks);

  explicit OpImplRegisterV2(const ge::char_t *op_type) : op_type_(op_type) {}

  OpImplRegisterV2 &CalcOpParam(OpCalcParamKernelFunc callback);
  OpImplRegisterV2 &GenerateTask(OpGenTaskKernelFunc callback);

 private:
  ge::AscendString op_type_;
};
}  // namespace gert

#define GENTASK_PASTE(a, b) a##b
#define GENTASK_UNIQUE(name, number) GENTASK_PASTE(name, number)
#define IMPL_OP(op_type)                                        \
  static gert::OpImplRegisterV2 __attribute__((unused))         \
      GENTASK_UNIQUE(op_impl_register_##op_type, __COUNTER__) = \
          gert::OpImplRegisterV2(#op_type)
