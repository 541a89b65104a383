// Reads that are right and wrong. The node's name picks one.
#include <string>

#include "register/op_impl_registry.h"

using Context = const gert::ExeResGenerationContext *;

static bool Has(Context context, size_t index) { return context->GetInputShape(index) != nullptr; }

ge::graphStatus Forgotten(gert::ExeResGenerationContext *) { return 0; }

static ge::graphStatus Generate(Context context, std::vector<std::vector<uint8_t>> &) {
  const std::string name = context->GetNodeName();
  const gert::RuntimeAttrs *attrs = context->GetAttrs();
  int64_t value = 0;
  if (name == "narrow") value = *attrs->GetAttrPointer<int32_t>(0);
  if (name == "wide") value = *attrs->GetInt(1);
  if (name == "items") attrs->GetAttrPointer<gert::TypedContinuousVector<int32_t>>(2);
  if (name == "by name") context->GetIntAttrVal("flag", value);
  if (name == "constant") Has(context, 2);
  if (name == "right") {
    value = *attrs->GetAttrPointer<uint64_t>(0) + *attrs->GetBool(1);
    attrs->GetListInt(2);
    attrs->GetAttrPointer<gert::ContinuousVector>(2);
    context->GetOptionalInputDesc(2);
  }
  if (name == "right" || name == "constant") {
    Has(context, context->GetIrInputInstanceInfo(2)->GetInstanceStart());
    for (size_t index = 0; index < context->GetComputeNodeInputNum(); ++index) Has(context, index);
  }
  return 0;
}

IMPL_OP(Reads).GenerateTask(Generate);
