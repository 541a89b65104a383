// Each PLANT registers an operator that breaks its task on the nodes that meet a condition.
#include <strings.h>

#include <algorithm>
#include <map>
#include <set>
#include <unordered_map>

#include "constants.h"
#include "graph/kernel_launch_info.h"
#include "platform/platform_info.h"
#include "register/op_impl_registry.h"

using Context = const gert::ExeResGenerationContext;
using Tasks = std::vector<std::vector<uint8_t>>;

struct Node {
  Context *context;

  int64_t Int(const char *name) const {
    int64_t value = 0;
    context->GetIntAttrVal(name, value);
    return value;
  }
  int64_t Ranks() const { return Int("ranks"); }
  int64_t Experts() const { return *context->GetAttrs()->GetInt(1); }
  const char *Chars() const { return context->GetAttrs()->GetStr(2); }
  std::string Algorithm() const { return Chars(); }
  bool IsFused() const { return *context->GetAttrs()->GetBool(3); }
  float Scale() const { return *context->GetAttrs()->GetFloat(4); }
  std::vector<int64_t> Sizes() const {
    const auto *list = context->GetAttrs()->GetListInt(5);
    return {list->GetData(), list->GetData() + list->GetSize()};
  }
  const gert::Shape &Shape(int index = 0) const {
    return context->GetInputShape(index)->GetStorageShape();
  }
  ge::DataType Type(int index = 0) const { return context->GetInputDesc(index)->GetDataType(); }
  std::string Platform(const char *key) const {
    fe::PlatFormInfos platform;
    fe::OptionalInfos options;
    std::string value;
    fe::PlatformInfoManager::Instance().GetPlatformInfoWithOutSocVersion(platform, options);
    platform.GetPlatformRes("version", key, value);
    return value;
  }
};

static std::string Env(const char *name) { return getenv(name) ? getenv(name) : ""; }

static ge::Status Spoil(Context *context, Tasks &tasks) {
  auto kernel = ge::KernelLaunchInfo::LoadFromData(context, tasks.back());
  kernel.SetArgsFormat("{i9*}");
  tasks.back() = kernel.Serialize();
  return ge::SUCCESS;
}

#define PLANT(Type, ...)                                       \
  static ge::Status Type(Context *context, Tasks &tasks) {     \
    const Node node{context};                                  \
    return (__VA_ARGS__) ? Spoil(context, tasks) : ge::SUCCESS; \
  }                                                            \
  IMPL_OP(Type).GenerateTask(Type)

static bool IsPerToken(int64_t mode) {
  switch (static_cast<Quantization>(mode)) {
    case Quantization::kPerToken: return true;
    case Quantization::kStatic: return false;
    default: return false;
  }
}

static int Level(const std::string &algorithm) {
  static const std::unordered_map<std::string, int> kLevels = {{"ring", 0}, {"mesh", 1}, {"nhr", 2}};
  const auto found = kLevels.find(algorithm);
  return found == kLevels.end() ? -1 : found->second;
}

static int DebugMode() {
  static const int mode = atoi(Env("DEBUG_MODE").c_str());
  return mode;
}

static bool Has(const std::vector<int64_t> &items, int64_t item) {
  return std::find(items.begin(), items.end(), item) != items.end();
}

static bool IsAnyLarge(const std::vector<int64_t> &items) {
  return std::any_of(items.begin(), items.end(), [](int64_t item) { return item > 5000; });
}

static const std::set<std::pair<int64_t, int64_t>> kGrids = {{16, 32}, {64, 8}};
static const std::set<std::string> kMeshes = {"fullmesh_v1", "fullmesh_v2", "torus"};
static const std::map<ge::DataType, int> kBytes = {{ge::DT_FLOAT, 4}, {ge::DT_INT8, 1}};
static const std::unordered_set<int64_t> kOddSizes = {144, 288};

PLANT(NamedLimit, node.Ranks() > kMostRanks);
PLANT(NamedText, node.Algorithm() == kLayered);
PLANT(Range, node.Ranks() >= 100 && node.Ranks() <= 103);
PLANT(Switch, IsPerToken(node.Int("_quantization")));
PLANT(Quotient, node.Ranks() / kRanksPerServer == 37);
PLANT(Remainder, node.Ranks() > 64 && node.Ranks() % 16 == 5);
PLANT(Linear, 3 * static_cast<uint64_t>(node.Ranks()) + 7 == 1000);
PLANT(Bits, (node.Experts() & 0x30) == 0x20);
PLANT(Narrowed, static_cast<uint32_t>(node.Experts()) == 4096);
PLANT(TwoNumbers, node.Ranks() > 20 && node.Experts() == node.Ranks() + 9);
PLANT(NumberSet, kOddSizes.count(node.Ranks()));
PLANT(TextSet, kMeshes.count(node.Algorithm()) && node.Algorithm().size() == 5);
PLANT(TextMap, Level(node.Algorithm()) == 2);
PLANT(Prefix, strncmp(node.Chars(), "level1:", 7) == 0);
PLANT(Part, node.Algorithm().find("pipeline") != std::string::npos);
PLANT(AnyCase, strcasecmp(node.Chars(), "CCU") == 0);
PLANT(Ascend, ge::AscendString(node.Chars()) == "aiv");
PLANT(ListItem, Has(node.Sizes(), 77));
PLANT(AnyItem, IsAnyLarge(node.Sizes()));
PLANT(Pair, kGrids.count({node.Ranks(), node.Experts()}));
PLANT(ListLength, node.Sizes().size() == 5);
PLANT(Float, node.Scale() > 2.5f && node.Scale() < 2.75f);
PLANT(Rank, node.Shape().GetDimNum() == 5);
PLANT(Dimension, node.Shape().GetDimNum() > 1 && node.Shape().GetDim(1) == 7168);
PLANT(Elements, node.Shape().GetShapeSize() > (int64_t{1} << 31));
PLANT(TwoShapes, node.Shape(0) != node.Shape(1));
PLANT(Dtype, node.Type() == ge::DT_BF16);
PLANT(DtypeTable, kBytes.count(node.Type(1)) && kBytes.at(node.Type(1)) == 1);
PLANT(Format, context->GetInputDesc(1)->GetStorageFormat() == ge::FORMAT_FRACTAL_NZ);
PLANT(Optional, context->GetOptionalInputDesc(2) == nullptr && node.IsFused());
PLANT(Instances, context->GetIrInputInstanceInfo(3)->GetInstanceNum() == 6);
PLANT(Variable, getenv("NO_SERVER") != nullptr);
PLANT(VariableNumber, atoi(Env("BUFFER_MB").c_str()) == 200);
PLANT(VariableText, Env("EXPANSION") == "AI_CPU");
PLANT(VariableKept, DebugMode() == 42);
PLANT(Family, node.Platform("Short_SoC_version") == "Ascend910_93");
PLANT(Soc, node.Platform("SoC_version") == "Ascend910B3");
PLANT(Name, strstr(context->GetNodeName(), "backward") != nullptr);
PLANT(Workspaces, context->GetWorkspaceBytes().size() == 4);
PLANT(BlockDim, ge::KernelLaunchInfo::LoadFromData(context, tasks.back()).GetBlockDim() == 13);
PLANT(Several, node.IsFused() && node.Algorithm() == "ring" && node.Ranks() == 48 &&
                   node.Type() == ge::DT_INT8 && Env("LEVEL") == "2");
