// Stand-in for the part of OpDef that gentask generates. It checks types, and registers nothing.
#pragma once

#include <vector>

#include "graph/operator_reg.h"
#include "register/op_impl_registry.h"

namespace ops {
enum Option { IGNORE, OPTIONAL, REQUIRED, DYNAMIC, VIRTUAL };
enum class FollowType { ALL, DTYPE, FORMAT, SHAPE };
enum class DependScope { ALL, TILING };
enum class HcclServerType { AICPU, AICORE, CCU };

struct OpParamDef {
  OpParamDef &ParamType(Option) { return *this; }
  OpParamDef &DataType(std::vector<ge::DataType>) { return *this; }
  OpParamDef &DataTypeList(std::vector<ge::DataType>) { return *this; }
  OpParamDef &Format(std::vector<ge::Format>) { return *this; }
  OpParamDef &FormatList(std::vector<ge::Format>) { return *this; }
  OpParamDef &UnknownShapeFormat(std::vector<ge::Format>) { return *this; }
  OpParamDef &DataTypeForBinQuery(std::vector<ge::DataType>) { return *this; }
  OpParamDef &FormatForBinQuery(std::vector<ge::Format>) { return *this; }
  OpParamDef &AutoContiguous() { return *this; }
  OpParamDef &IgnoreContiguous() { return *this; }
  OpParamDef &Scalar() { return *this; }
  OpParamDef &ScalarList() { return *this; }
  OpParamDef &OutputShapeDependOnCompute() { return *this; }
  OpParamDef &ValueDepend(Option, DependScope = DependScope::ALL) { return *this; }
  OpParamDef &Version(uint32_t) { return *this; }
  OpParamDef &InitValue(uint64_t) { return *this; }
  OpParamDef &Comment(const char *) { return *this; }
  OpParamDef &Follow(const char *, FollowType = FollowType::ALL) { return *this; }
};

struct OpAttrDef {
  OpAttrDef &AttrType(Option) { return *this; }
  OpAttrDef &Int(int64_t = 0) { return *this; }
  OpAttrDef &Float(float = 0) { return *this; }
  OpAttrDef &Bool(bool = false) { return *this; }
  OpAttrDef &String(const char * = "") { return *this; }
  OpAttrDef &ListInt(std::vector<int64_t> = {}) { return *this; }
  OpAttrDef &ListFloat(std::vector<float> = {}) { return *this; }
  OpAttrDef &ListBool(std::vector<bool> = {}) { return *this; }
  OpAttrDef &ListListInt(std::vector<std::vector<int64_t>> = {}) { return *this; }
};

class OpAICoreConfig {
 public:
  OpAICoreConfig() = default;
  explicit OpAICoreConfig(const char *) {}
  OpParamDef &Input(const char *) { return port_; }
  OpParamDef &Output(const char *) { return port_; }
  OpAICoreConfig &DynamicCompileStaticFlag(bool) { return *this; }
  OpAICoreConfig &DynamicFormatFlag(bool) { return *this; }
  OpAICoreConfig &DynamicRankSupportFlag(bool) { return *this; }
  OpAICoreConfig &DynamicShapeSupportFlag(bool) { return *this; }
  OpAICoreConfig &NeedCheckSupportFlag(bool) { return *this; }
  OpAICoreConfig &PrecisionReduceFlag(bool) { return *this; }
  OpAICoreConfig &ExtendCfgInfo(const char *, const char *) { return *this; }

 private:
  OpParamDef port_;
};

struct OpAICoreDef {
  template <typename Function>
  OpAICoreDef &SetTiling(Function) { return *this; }
  template <typename Function>
  OpAICoreDef &SetCheckSupport(Function) { return *this; }
  template <typename Function>
  OpAICoreDef &SetOpSelectFormat(Function) { return *this; }
  OpAICoreDef &AddConfig(const char *, OpAICoreConfig &) { return *this; }
  OpAICoreDef &AddConfig(const char *) { return *this; }
};

struct OpMC2Def {
  OpMC2Def &HcclGroup(const char *) { return *this; }
  OpMC2Def &HcclGroup(std::vector<const char *>) { return *this; }
  void HcclServerType(enum HcclServerType, const char * = nullptr) {}
};

class OpDef {
 public:
  explicit OpDef(const char *) {}
  OpParamDef &Input(const char *) { return port_; }
  OpParamDef &Output(const char *) { return port_; }
  OpAttrDef &Attr(const char *) { return attr_; }
  OpAICoreDef &AICore() { return ai_core_; }
  template <typename Function>
  OpDef &SetInferShape(Function) { return *this; }
  template <typename Function>
  OpDef &SetInferShapeRange(Function) { return *this; }
  template <typename Function>
  OpDef &SetInferDataType(Function) { return *this; }
  OpMC2Def &MC2() { return mc2_; }

 private:
  OpParamDef port_;
  OpAttrDef attr_;
  OpAICoreDef ai_core_;
  OpMC2Def mc2_;
};
}  // namespace ops

#define OP_ADD(type, ...) static const type g_##type##_added(#type)
