// Records the branches and comparisons of hand-written code, for checks/cpp/recording.py.
#pragma once

#include <cstddef>
#include <cstdint>

namespace gentask_standin {
enum class Event : uint32_t {
  kEdge,
  kInts,
  kTruth,
  kFloats,
  kHashedInt,
  kHashedText,
  kTexts,
  kTextsInAnyCase,
  kHasPart,
  kStartsWith,
  kEndsWith,
};

// The start of a stack frame, as x86-64 and AArch64 lay it out.
struct Frame {
  const Frame *caller;
  uintptr_t return_address;
};
#define GENTASK_FRAME static_cast<const gentask_standin::Frame *>(__builtin_frame_address(0))

// Has the layout in which a std::string_view is passed.
struct View {
  size_t size;
  const char *data;
};

// `hook` is the frame of the function that the comparing code called.
void RecordNumbers(const Frame *hook, Event event, uint64_t left, uint64_t right);
void RecordTexts(const Frame *hook, Event event, View left, View right);
}  // namespace gentask_standin
