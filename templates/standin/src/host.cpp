// What a callback can use of the machine: the SoC, the environment and the log.
#include "host.h"

#include "base/dlog_pub.h"
#include "channel.h"
#include "platform/platform_info.h"
#include "runtime/rt_external_base.h"
#include "securec.h"

using gentask_standin::Ask;
using gentask_standin::Fields;
using gentask_standin::Reader;

int32_t gentask_standin::g_log_level = DLOG_WARN;

namespace {
const rtError_t kRtParamInvalid = 107000;

// Set after the system's libraries have started, but before the callbacks' static initializers.
bool g_is_users_turn = false;
__attribute__((constructor(101))) void Start() {
  setvbuf(stdout, nullptr, _IONBF, 0);
  g_is_users_turn = true;
}

std::string PlatformRes(const std::string &label, const std::string &key) {
  return Ask(Fields("platform_res").Text(label).Text(key)).Text();
}

void Print(int32_t level, const char *format, va_list values) {
  char line[MSG_LENGTH];
  vsnprintf(line, sizeof line, format, values);
  if (level >= gentask_standin::g_log_level) {
    gentask_standin::Tell(Fields("log").Int(level).Text(line));
  }
}
}  // namespace

namespace gentask_standin {
__attribute__((weak)) void EndRecording() {}
__attribute__((weak)) void TellCallers() {}
__attribute__((weak)) void ComparedForUser(const void *, int64_t, int64_t) {}

void LogsAnError() {}

void Log(const char *file, int line, const char *kinds, int32_t level, const char *format, ...) {
  const std::string misfit = Reader(AskOnce(Fields("log_misfit").Text(format).Text(kinds))).Text();
  if (!misfit.empty()) return Tell(Fields("bad_log_line").Text(file).Int(line).Text(misfit));
  va_list values;
  va_start(values, format);
  Print(level, format, values);
  va_end(values);
}
}  // namespace gentask_standin

namespace fe {
PlatformInfoManager &PlatformInfoManager::Instance() {
  static PlatformInfoManager instance;
  return instance;
}

uint32_t PlatformInfoManager::GetPlatformInfoWithOutSocVersion(PlatFormInfos &platform,
                                                               OptionalInfos &options) {
  platform.is_filled_ = options.is_filled_ = true;
  return 0;
}

uint32_t PlatformInfoManager::GetPlatformInfoWithOutSocVersion(PlatformInfo &platform,
                                                               OptionalInfo &options) {
  platform.str_info.short_soc_version = PlatformRes("version", "Short_SoC_version");
  options.soc_version = PlatformRes("version", "SoC_version");
  return 0;
}

bool PlatFormInfos::GetPlatformRes(const std::string &label, const std::string &key,
                                   std::string &value) {
  if (is_filled_) value = PlatformRes(label, key);
  return is_filled_;
}

std::string OptionalInfos::GetSocVersion() {
  return is_filled_ ? PlatformRes("version", "SoC_version") : "";
}
}  // namespace fe

extern "C" {
rtError_t rtGetSocSpec(const char *label, const char *key, char *value, uint32_t room) {
  if (label == nullptr || key == nullptr) return kRtParamInvalid;
  const bool fits = strcpy_s(value, room, PlatformRes(label, key).c_str()) == EOK;
  return fits ? RT_ERROR_NONE : kRtParamInvalid;
}

// Replaces the C library's getenv, so that a callback sees only the variables of its case.
char *getenv(const char *name) {
  if (!g_is_users_turn) return nullptr;
  const std::string &found = gentask_standin::AskAndKeep(Fields("getenv").Text(name));
  // The value is the answer's only field, so the answer's NUL ends it.
  return found.empty() ? nullptr : const_cast<char *>(found.c_str() + sizeof(uint32_t));
}

char *secure_getenv(const char *name) { return getenv(name); }

int32_t CheckLogLevel(int32_t, int32_t level) { return level >= gentask_standin::g_log_level; }

int32_t dlog_getlevel(int32_t, int32_t *enable_event) {
  if (enable_event != nullptr) *enable_event = 0;
  return gentask_standin::g_log_level;
}

void DlogRecord(int32_t module, int32_t level, const char *format, ...) {
  if (CheckLogLevel(module, level) != 1) return;
  va_list values;
  va_start(values, format);
  Print(level, format, values);
  va_end(values);
}

errno_t memcpy_s(void *target, size_t room, const void *source, size_t count) {
  if (target == nullptr || source == nullptr) return EINVAL;
  if (room == 0 || count > room) return ERANGE;
  memcpy(target, source, count);
  return EOK;
}

errno_t memset_s(void *target, size_t room, int byte, size_t count) {
  if (target == nullptr) return EINVAL;
  memset(target, byte, count < room ? count : room);
  return room == 0 || count > room ? ERANGE : EOK;
}

errno_t strcpy_s(char *target, size_t room, const char *source) {
  return source == nullptr ? EINVAL : memcpy_s(target, room, source, strlen(source) + 1);
}
}
