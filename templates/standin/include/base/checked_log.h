// For hand-written code: every log line is evaluated, and its format is checked against its values.
#pragma once

#include <stdint.h>

extern "C++" {
#include <type_traits>

namespace gentask_standin {
// `kinds` has a letter for each value. checks/cpp/log_formats.py knows them.
void Log(const char *file, int line, const char *kinds, int32_t level, const char *format, ...);
// Does nothing. checks/cpp/code_map.py leaves the branches that lead to it out of its count.
void LogsAnError();

template <typename T>
struct LogValue {
  // A small struct is passed like an integer.
  static constexpr bool kIsObject =
      !std::is_scalar<T>::value && !(std::is_trivially_copyable<T>::value && sizeof(T) <= 8);
  static constexpr bool kIsPointer =
      std::is_pointer<T>::value || std::is_same<T, decltype(nullptr)>::value;
  static constexpr char kKind =
      kIsObject ? 'o' : kIsPointer ? 'p' : std::is_floating_point<T>::value ? 'f' : 'i';
  struct Dropped {
    Dropped(const T &) {}
  };
  using Passed = typename std::conditional<kIsObject, Dropped, T>::type;
};

template <typename... Values>
void CheckedLog(const char *file, int line, int32_t, int32_t level, const char *format,
                Values... values) {
  static const char kinds[] = {LogValue<Values>::kKind..., '\0'};
  Log(file, line, kinds, level, format, typename LogValue<Values>::Passed(values)...);
}
}  // namespace gentask_standin
}

#define CheckLogLevel(module, level) 1
#define DlogRecord(module, level, ...)                                                           \
  gentask_standin::CheckedLog(                                                                   \
      __FILE__,                                                                                  \
      (__builtin_constant_p(level) && (level) == DLOG_ERROR ? gentask_standin::LogsAnError()     \
                                                            : void(),                            \
       __LINE__),                                                                                \
      module, level, __VA_ARGS__)
