// Stand-in for CANN's SoC queries. Of a platform file, only the SoC's names are modelled.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <unordered_set>
#include <vector>

// CANN's header does this, and code that includes it may depend on it or clash with it.
using std::map;
using std::string;
using std::vector;

namespace fe {
struct StrInfo {
  std::string short_soc_version;
};

struct PlatformInfo {
  StrInfo str_info;
};

struct OptionalInfo {
  std::string soc_version;
};

class PlatFormInfos {
 public:
  bool GetPlatformRes(const std::string &label, const std::string &key, std::string &value);
  bool GetPlatformResWithLock(const std::string &label, const std::string &key,
                              std::string &value) {
    return GetPlatformRes(label, key, value);
  }

 private:
  friend class PlatformInfoManager;
  bool is_filled_ = false;
};

class OptionalInfos {
 public:
  std::string GetSocVersion();

 private:
  friend class PlatformInfoManager;
  bool is_filled_ = false;
};

class PlatformInfoManager {
 public:
  PlatformInfoManager(const PlatformInfoManager &) = delete;
  PlatformInfoManager &operator=(const PlatformInfoManager &) = delete;

  static PlatformInfoManager &Instance();
  static PlatformInfoManager &GeInstance() { return Instance(); }

  uint32_t InitializePlatformInfo() { return 0; }
  uint32_t GetPlatformInfoWithOutSocVersion(PlatFormInfos &platform, OptionalInfos &options);
  uint32_t GetPlatformInfoWithOutSocVersion(PlatformInfo &platform, OptionalInfo &options);

 private:
  PlatformInfoManager() = default;
};
}  // namespace fe
