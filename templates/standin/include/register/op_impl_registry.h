// Stand-in for IMPL_OP, which registers the two callbacks that make tasks and drops the rest.
#pragma once

#include <cstdlib>
#include <string>
#include <unordered_set>

#include "register/other_contexts.h"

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

#define GENTASK_DROPS(method)         \
  template <typename... Arguments>    \
  OpImplRegisterV2 &method(const Arguments &...) { return *this; }
#define GENTASK_DROPS_LISTS(method)                                                              \
  OpImplRegisterV2 &method(std::initializer_list<int32_t>,                                       \
                           std::initializer_list<TilingPlacement> = {}) { return *this; }
  GENTASK_DROPS(InferShape)
  GENTASK_DROPS(InferShapeRange)
  GENTASK_DROPS(InferDataType)
  GENTASK_DROPS(InferOutDataTypeSameWithFirstInput)
  GENTASK_DROPS(InferFormat)
  GENTASK_DROPS(Tiling)
  GENTASK_DROPS(GenSimplifiedKey)
  GENTASK_DROPS(PrivateAttr)
  GENTASK_DROPS(OpExecuteFunc)
  GENTASK_DROPS(Op2StageExecuteFuncs)
  GENTASK_DROPS(CheckSupport)
  GENTASK_DROPS(OpSelectFormat)
  GENTASK_DROPS(GetOpSpecificInfo)
  GENTASK_DROPS(ExceptionDumpParseFunc)
  GENTASK_DROPS_LISTS(InputsDataDependency)
  GENTASK_DROPS_LISTS(TilingInputsDataDependency)
  GENTASK_DROPS_LISTS(HostInputs)
  GENTASK_DROPS_LISTS(OutputShapeDependOnCompute)
  GENTASK_DROPS_LISTS(NullableOutputs)
  template <typename CompileInfo, typename Function>
  OpImplRegisterV2 &TilingParse(Function) { return *this; }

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
#define IMPL_OP_INFERSHAPE(op_type) IMPL_OP(op_type)
#define IMPL_OP_OPTILING(op_type) IMPL_OP(op_type)
