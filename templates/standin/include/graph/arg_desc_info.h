// Stand-in for GE's task arguments.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "graph/ascend_string.h"
#include "graph/error_codes.h"

namespace ge {
enum class ArgDescType {
  kIrInput,
  kIrOutput,
  kWorkspace,
  kTiling,
  kHiddenInput,
  kCustomValue,
  kIrInputDesc,
  kIrOutputDesc,
  kInputInstance,
  kOutputInstance,
  kEnd
};

enum class HiddenInputSubType { kHcom, kEnd };

class ArgDescInfoImpl;

class ArgDescInfo {
 public:
  explicit ArgDescInfo(ArgDescType arg_type, int32_t ir_index = -1, bool is_folded = false);
  ArgDescInfo(const ArgDescInfo &other);
  ArgDescInfo(ArgDescInfo &&other) noexcept;
  ArgDescInfo &operator=(const ArgDescInfo &other);
  ArgDescInfo &operator=(ArgDescInfo &&other) noexcept;
  ~ArgDescInfo();

  static ArgDescInfo CreateCustomValue(uint64_t custom_value);
  static ArgDescInfo CreateHiddenInput(HiddenInputSubType hidden_type);

  ArgDescType GetType() const;
  int32_t GetIrIndex() const;
  bool IsFolded() const;
  uint64_t GetCustomValue() const;
  HiddenInputSubType GetHiddenInputSubType() const;

  void SetIrIndex(int32_t ir_index);
  void SetFolded(bool is_folded);
  graphStatus SetCustomValue(uint64_t custom_value);
  graphStatus SetHiddenInputSubType(HiddenInputSubType hidden_type);

 private:
  friend class ArgsFormatSerializer;
  std::unique_ptr<ArgDescInfoImpl> impl_;
};

class ArgsFormatSerializer {
 public:
  static AscendString Serialize(const std::vector<ArgDescInfo> &args_format);
  static std::vector<ArgDescInfo> Deserialize(const AscendString &args_str);
};
}  // namespace ge
