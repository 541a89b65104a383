// Callbacks that compare, branch and log in many ways, of which the node picks one.
#include <strings.h>

#include <algorithm>
#include <map>
#include <set>
#include <string_view>
#include <unordered_map>

#include "base/dlog_pub.h"
#include "platform/platform_info.h"
#include "register/op_impl_registry.h"

using Context = gert::ExeResGenerationContext;

static const std::set<std::string> kRings = {"ring", "double_ring", "mesh", "star", "tree"};
static const std::unordered_set<int64_t> kSizes = {16, 48, -3};

static bool Is(const char *text, const char *wanted) { return strcmp(text, wanted) == 0; }

static int OfText(const std::string &way, const char *text) {
  const std::string string = text;
  if (way == "helper") return Is(text, "one") || Is(text, "two");
  if (way == "strncmp") return strncmp("level", text, 5) == 0;
  if (way == "strcasecmp") return strcasecmp(text, "CCU") == 0;
  if (way == "memcmp") return memcmp(text, "ab", 2) == 0;
  if (way == "strstr") return strstr(text, "mesh") != nullptr;
  if (way == "literal") return string == "hierarchy";
  if (way == "string") return string != std::string("hierarchy");
  if (way == "view") return std::string_view(text) == "hierarchy";
  if (way == "find") return string.find("mesh") != std::string::npos;
  if (way == "prefix") return string.rfind("level", 0) == 0;
  if (way == "ascend") return ge::AscendString(text) == ge::AscendString("hierarchy");
  if (way == "set") return kRings.count(string);
  if (way == "hashed") {
    static const auto table = [] {
      std::unordered_map<std::string, int> table;
      for (int index = 0; index < 30; ++index) table["key" + std::to_string(index)] = index;
      return table;
    }();
    return table.find(string) != table.end();
  }
  return 0;
}

static int OfNumber(const std::string &way, int64_t number, float scale) {
  if (way == "narrow") return static_cast<int32_t>(number) == -7;
  if (way == "float") return scale > 0.5f;
  if (way == "sizes") return kSizes.count(number);
  if (way == "search") {
    const std::vector<int64_t> known = {11, 22};
    return std::find(known.begin(), known.end(), number) != known.end();
  }
  if (way == "loop") {
    for (int64_t index = 1000; index < 9000; ++index) number += 0;
  }
  if (way == "switch") {
    switch (number) {
      case -2: return 1;
      case 300: return 2;
      case 4000: return *reinterpret_cast<volatile int *>(64);
    }
  }
  return 0;
}

static int OfMachine(const std::string &way, const Context *context) {
  if (way == "shape") return context->GetInputShape(1)->GetStorageShape().GetDimNum() == 7;
  if (way == "env") return getenv("LEVEL") && atoi(getenv("LEVEL")) == 77;
  if (way == "kept") {
    static const bool is_on = getenv("KEPT") && atoi(getenv("KEPT")) == 77;
    return is_on;
  }
  return 0;
}

static ge::Status Decide(Context *context) {
  const gert::RuntimeAttrs &attrs = *context->GetAttrs();
  const std::string way = attrs.GetStr(0);
  const int found = OfText(way, attrs.GetStr(1)) + OfMachine(way, context) +
                    OfNumber(way, *attrs.GetInt(2), *attrs.GetFloat(3));
  return !context->SetIntAttrVal("_found", found);
}

IMPL_OP(Conditions).CalcOpParam(Decide);

#define REQUIRE(condition)                          \
  if (!(condition)) {                               \
    dlog_error(OP, "%s is false", #condition);      \
    return ge::GRAPH_FAILED;                        \
  }

static ge::Status Fork(Context *context) {
  REQUIRE(context != nullptr && context->GetAttrs() != nullptr);
  static const std::string kName = "static";
  const std::string name = context->GetNodeName();
  dlog_info(OP, "%s of %s", name.c_str(), kName.c_str());
  for (const char letter : name) {
    const std::string copy(1, letter);
    if (copy == "a") continue;
    REQUIRE(context->SetIntAttrVal("_letter", letter));
    if (letter == 'b') return ge::SUCCESS;
  }
  return ge::SUCCESS;
}

IMPL_OP(Forks).CalcOpParam(Fork);

static ge::Status Log(Context *context) {
  enum class Mode { kFast };
  const std::string way = context->GetNodeName();
  const uint64_t size = 3;
  dlog_debug(OP, "%d %zu %d %ld %u %.*s %5.1f%% %p", Mode::kFast, size, size, 1, true, 1, "ab", 1.f, context, 0);
  if (way == "object") dlog_info(OP, "%s", ge::AscendString("text"));
  if (way == "number") dlog_debug(OP, "%s", size);
  if (way == "missing") DlogRecord(OP, DLOG_INFO, "%d of %d", 1);
  if (way == "float") dlog_warn(OP, "%d", 0.5);
  if (way == "evaluated") dlog_debug(OP, "%ld", *context->GetAttrs()->GetInt(9));
  return ge::SUCCESS;
}

IMPL_OP(Logs).CalcOpParam(Log);
