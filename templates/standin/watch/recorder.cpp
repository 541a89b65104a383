// The hooks of -fsanitize-coverage. They write to memory shared with Python, which outlives a crash.
//
// No hook may use an inline function of the standard library: the linker could pick the user's copy
// of it, which calls the hooks.
#include "recorder.h"

#include <sys/mman.h>
#include <unistd.h>

#include "../src/channel.h"
#include "../src/host.h"

namespace gentask_standin {
namespace {
const uint32_t kRecords = 1 << 14;
const uint32_t kTextBytes = 1 << 19;
const uint32_t kLongestText = 1024;
const uint32_t kSlots = 2 * kRecords;
const uint32_t kVisits = 64;          // of one comparison in the user's code
const uint32_t kLibraryVisits = 1024;  // of one call, which may fill a whole table
const int kCallers = 4;  // how many callers tell the uses of a helper apart
const int kDepth = 256;
const int kStandinDepth = 10;  // the most frames of the stand-in below the user's code

struct Record {
  Event event;
  uint32_t hook;     // where the hook returns to
  uint32_t library;  // a place in the function that the user's code called; 0 if that is the hook
  uint32_t user;
  uint64_t callers;
  uint64_t left;  // a text is its offset and its size, in 32 bits each
  uint64_t right;
};

struct Shared {
  uint32_t record_count;
  uint32_t text_size;
  uint64_t statics;  // a checksum
  Record records[kRecords];
  char texts[kTextBytes];
};

// Tables from checks/cpp/code_map.py. Each starts with its length.
enum class Owner : uint64_t { kOther, kUser, kLibrary };
const uint64_t *g_starts;       // of the stretches of code, in order
const uint64_t *g_owners;       // of each stretch
const uint64_t *g_comparisons;  // the calls of a hook that the user wrote, in order
const uint64_t *g_statics;      // the start and the size of each of the user's variables

Shared *g_shared;
__thread bool g_is_on = false;  // only on the callbacks' own thread

struct Slot {
  uint64_t key;
  uint32_t run;
  uint32_t visits;
} g_slots[kSlots];
uint32_t g_run = 1;

struct Call {
  const Frame *frame;
  uintptr_t block;
} g_calls[kDepth];
int g_depth = 0;

uint64_t Mix(uint64_t hash, uint64_t value) {
  hash = (hash ^ value) * 0x9E3779B97F4A7C15;
  return hash ^ hash >> 32;
}

// The position of the last item that is at most `value`, or 0.
size_t Floor(const uint64_t *table, uint64_t value) {
  size_t low = 0;
  for (size_t high = table[0]; low < high;) {
    const size_t middle = (low + high + 1) / 2;
    if (table[middle] <= value) {
      low = middle;
    } else {
      high = middle - 1;
    }
  }
  return low;
}

Owner OwnerOf(uintptr_t address) {
  const size_t stretch = Floor(g_starts, address);
  return stretch ? static_cast<Owner>(g_owners[stretch]) : Owner::kOther;
}

// Returns null once `most` records have this key. A slot is taken only together with a record, so
// the table always has free slots.
Record *Append(const Record &record, uint64_t key, uint32_t most) {
  if (g_shared->record_count >= kRecords) return nullptr;
  uint32_t index = key % kSlots;
  while (g_slots[index].run == g_run && g_slots[index].key != key) index = (index + 1) % kSlots;
  if (g_slots[index].run != g_run) g_slots[index] = {key, g_run, 0};
  if (g_slots[index].visits >= most) return nullptr;
  ++g_slots[index].visits;
  return &(g_shared->records[g_shared->record_count++] = record);
}

// Null unless the user's code asked for the comparison, by itself or through the library.
Record *AppendComparison(const Frame *frame, Event event) {
  if (!g_is_on) return nullptr;
  Record record = {event, static_cast<uint32_t>(frame->return_address), 0, 0, 0, 0, 0};
  for (; OwnerOf(frame->return_address) == Owner::kLibrary; frame = frame->caller) {
    record.library = static_cast<uint32_t>(frame->return_address);
  }
  if (OwnerOf(frame->return_address) != Owner::kUser) return nullptr;
  record.user = static_cast<uint32_t>(frame->return_address);
  for (int count = 0; count < kCallers;) {
    frame = frame->caller;
    const Owner owner = OwnerOf(frame->return_address);
    if (owner == Owner::kOther) break;
    if (owner == Owner::kLibrary) continue;  // whose unrolled loops call a lambda from many places
    record.callers = Mix(record.callers, frame->return_address);
    ++count;
  }
  const uint64_t key = Mix(Mix(record.callers, record.user), record.hook);
  return Append(record, key, record.library ? kLibraryVisits : kVisits);
}

uint64_t Store(View text) {
  const uint64_t offset = g_shared->text_size;
  const uint64_t size = text.size < kLongestText ? text.size : kLongestText;
  for (size_t index = 0; index < size; ++index) g_shared->texts[offset + index] = text.data[index];
  g_shared->text_size += size;
  return offset << 32 | size;
}

bool IsWanted(const Frame *hook) {
  return g_is_on &&
         g_comparisons[Floor(g_comparisons, hook->return_address)] == hook->return_address;
}

void Compared(const Frame *hook, int64_t left, int64_t right) {
  if (IsWanted(hook)) RecordNumbers(hook, Event::kInts, left, right);
}

// g++ compares a letter as one byte. The search can do more with it as a text.
void ComparedLetters(const Frame *hook, char left, char right) {
  if (right <= ' ' || right > '~' || !IsWanted(hook)) return;
  RecordTexts(hook, Event::kTexts, {left != '\0', &left}, {1, &right});
}

void ComparedFloats(const Frame *hook, double left, double right) {
  const union { double numbers[2]; uint64_t bits[2]; } both = {{left, right}};
  if (IsWanted(hook)) RecordNumbers(hook, Event::kFloats, both.bits[0], both.bits[1]);
}

void Entered(const Frame *hook) {
  const uintptr_t block = hook->return_address;
  if (!g_is_on || OwnerOf(block) != Owner::kUser) return;
  while (g_depth > 0 && g_calls[g_depth - 1].frame < hook->caller) --g_depth;
  if (g_depth == 0 || g_calls[g_depth - 1].frame != hook->caller) {
    if (g_depth == kDepth) return;
    g_calls[g_depth++] = {hook->caller, 0};
  }
  uintptr_t &last = g_calls[g_depth - 1].block;
  Append({Event::kEdge, 0, 0, 0, 0, last, block}, Mix(Mix(1, last), block), 1);
  last = block;
}

// Runs before the user's static initializers, which may read the environment and compare it.
__attribute__((constructor(102))) void Start() {
  Reader reply = Ask(Fields("recording"));
  const int descriptor = static_cast<int>(reply.Int());
  const off_t size = lseek(descriptor, 0, SEEK_END);
  void *memory = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
  if (memory == MAP_FAILED) _exit(1);
  g_shared = static_cast<Shared *>(memory);
  g_starts = reinterpret_cast<const uint64_t *>(g_shared + 1);
  g_owners = g_starts + 1 + g_starts[0];
  g_comparisons = g_owners + 1 + g_owners[0];
  g_statics = g_comparisons + 1 + g_comparisons[0];
  g_is_on = true;
}
}  // namespace

void RecordNumbers(const Frame *hook, Event event, uint64_t left, uint64_t right) {
  if (Record *record = AppendComparison(hook, event)) {
    record->left = left;
    record->right = right;
  }
}

void RecordTexts(const Frame *hook, Event event, View left, View right) {
  if (!g_is_on || g_shared->text_size + 2 * kLongestText > kTextBytes) return;
  if (Record *record = AppendComparison(hook, event)) {
    record->left = Store(left);
    record->right = Store(right);
  }
}

void EndRecording() {
  uint64_t checksum = HeapBytes();
  for (size_t index = 1; index < g_statics[0]; index += 2) {
    const char *bytes = reinterpret_cast<const char *>(g_statics[index]);
    for (size_t at = 0; at < g_statics[index + 1]; ++at) checksum = Mix(checksum + 1, bytes[at]);
  }
  g_shared->statics = checksum;
  g_depth = 0;
  ++g_run;
}

void TellCallers() {
  if (!g_is_on) return;
  const Frame *frame = GENTASK_FRAME;
  for (int left = kStandinDepth; OwnerOf(frame->return_address) != Owner::kUser; --left) {
    if (left == 0 || frame->caller <= frame) return;
    frame = frame->caller;
  }
  Fields request("called_from");
  for (; OwnerOf(frame->return_address) != Owner::kOther; frame = frame->caller) {
    request.Word(frame->return_address);
  }
  Tell(request);
}

void ComparedForUser(const void *frame, int64_t left, int64_t right) {
  RecordNumbers(static_cast<const Frame *>(frame), Event::kInts, left, right);
}

extern "C" {
void __sanitizer_cov_trace_pc() { Entered(GENTASK_FRAME); }

// A const_cmp hook gets the constant first, but the search expects it second.
#define GENTASK_HOOKS(bytes, Bits, Signed)                             \
  void __sanitizer_cov_trace_cmp##bytes(Bits left, Bits right) {       \
    Compared(GENTASK_FRAME, Signed(left), Signed(right));              \
  }                                                                    \
  void __sanitizer_cov_trace_const_cmp##bytes(Bits right, Bits left) { \
    if (bytes > 1 || right != 0) {                                     \
      Compared(GENTASK_FRAME, Signed(left), Signed(right));            \
      if (bytes == 1) ComparedLetters(GENTASK_FRAME, left, right);     \
    } else if (IsWanted(GENTASK_FRAME)) {                              \
      RecordNumbers(GENTASK_FRAME, Event::kTruth, left, 0);            \
    }                                                                  \
  }
GENTASK_HOOKS(1, uint8_t, int8_t)
GENTASK_HOOKS(2, uint16_t, int16_t)
GENTASK_HOOKS(4, uint32_t, int32_t)
GENTASK_HOOKS(8, uint64_t, int64_t)

void __sanitizer_cov_trace_cmpf(float a, float b) { ComparedFloats(GENTASK_FRAME, a, b); }
void __sanitizer_cov_trace_cmpd(double a, double b) { ComparedFloats(GENTASK_FRAME, a, b); }

// `cases` holds their number, their width in bits, and then each of them.
void __sanitizer_cov_trace_switch(uint64_t value, const uint64_t *cases) {
  if (!IsWanted(GENTASK_FRAME)) return;
  const Record *first = AppendComparison(GENTASK_FRAME, Event::kInts);
  if (first == nullptr) return;
  Record record = g_shared->records[--g_shared->record_count];
  const unsigned unused = 64 - cases[1];
  for (size_t index = 0; index < cases[0] && g_shared->record_count < kRecords; ++index) {
    record.left = static_cast<int64_t>(value << unused) >> unused;
    record.right = static_cast<int64_t>(cases[2 + index] << unused) >> unused;
    g_shared->records[g_shared->record_count++] = record;
    ++record.callers;  // each case is a site of its own
  }
}
}
}  // namespace gentask_standin
