// Comparisons of strings, and hashes of keys, recorded with the whole of both sides.
//
// The C functions are reached through the linker's --wrap. The C++ ones are templates, of which the
// user's objects hold weak copies; a function here that has the same symbol takes their place. A
// symbol that another release of libstdc++ lacks does no harm.
#include <cstring>
#include <string>

#include "recorder.h"

extern "C" {
extern char end;  // of the program's own data
int __asan_address_is_poisoned(const void *address);
int __real_strcmp(const char *, const char *);
int __real_strncmp(const char *, const char *, size_t);
int __real_strcasecmp(const char *, const char *);
int __real_strncasecmp(const char *, const char *, size_t);
int __real_memcmp(const void *, const void *, size_t);
char *__real_strstr(const char *, const char *);
char *__real_strchr(const char *, int);
size_t __real__ZSt11_Hash_bytesPKvmm(const void *, size_t, size_t);
}

namespace gentask_standin {
namespace {
using std::string;
const size_t kNowhere = string::npos;
const size_t kLongestGuess = 256;

View Of(const char *text) { return {strlen(text), text}; }
View Of(const string &text) { return {text.size(), text.data()}; }

// The whole text that starts here. A function such as strncmp may look at only a part of it.
View Whole(const void *start) {
  View text = {0, static_cast<const char *>(start)};
  while (text.size < kLongestGuess && !__asan_address_is_poisoned(text.data + text.size) &&
         text.data[text.size] != '\0') {
    ++text.size;
  }
  return text;
}

int Order(View a, View b) {
  const size_t shared = a.size < b.size ? a.size : b.size;
  const int order = shared ? __real_memcmp(a.data, b.data, shared) : 0;
  return order ? order : static_cast<int>(a.size - b.size);
}

int Compare(const Frame *hook, View a, View b) {
  const int order = Order(a, b);  // first, so that the sanitizer sees a dangling pointer
  RecordTexts(hook, Event::kTexts, a, b);
  return order;
}

int ComparePart(const Frame *hook, const string &text, size_t start, size_t count, View other) {
  const string part = text.substr(start, count);
  const int order = Order(Of(part), other);
  const bool is_last = start + part.size() == text.size();
  const Event event = start == 0 ? Event::kStartsWith : is_last ? Event::kEndsWith : Event::kHasPart;
  RecordTexts(hook, event, Of(text), other);
  return order;
}

size_t Find(const Frame *hook, View text, View part, size_t start) {
  RecordTexts(hook, Event::kHasPart, text, part);
  for (; part.size <= text.size && start <= text.size - part.size; ++start) {
    if (Order({part.size, text.data + start}, part) == 0) return start;
  }
  return kNowhere;
}

size_t FindLast(const Frame *hook, View text, View part, size_t last) {
  RecordTexts(hook, last == 0 ? Event::kStartsWith : Event::kHasPart, text, part);
  if (part.size > text.size) return kNowhere;
  size_t start = last < text.size - part.size ? last : text.size - part.size;
  while (start != kNowhere && Order({part.size, text.data + start}, part) != 0) --start;
  return start;
}

// For strncmp and the like, the side that is `count` long is the prefix. If both are, the prefix is
// the one that is a literal.
void RecordCounted(const Frame *hook, Event whole, const void *left, const void *right, size_t count) {
  if (count == 0) return;
  View a = Whole(left), b = Whole(right);
  if (a.size == count && (b.size != count || a.data < &end) && b.data > &end) std::swap(a, b);
  if (b.size < count) return RecordTexts(hook, whole, a, b);
  RecordTexts(hook, Event::kStartsWith, a, {count, b.data});
}

// A vector of numbers is compared as bytes. Its items are recorded up to the first that differs.
template <typename Item>
void RecordItems(const Frame *hook, const void *left, const void *right, size_t bytes) {
  for (size_t at = 0; at < bytes; at += sizeof(Item)) {
    Item a, b;
    memcpy(&a, static_cast<const char *>(left) + at, sizeof a);
    memcpy(&b, static_cast<const char *>(right) + at, sizeof b);
    RecordNumbers(hook, Event::kInts, a, b);
    if (a != b) return;
  }
}
}  // namespace

extern "C" {
int __wrap_strcmp(const char *a, const char *b) {
  const int order = __real_strcmp(a, b);
  RecordTexts(GENTASK_FRAME, Event::kTexts, Whole(a), Whole(b));
  return order;
}

int __wrap_strcasecmp(const char *a, const char *b) {
  const int order = __real_strcasecmp(a, b);
  RecordTexts(GENTASK_FRAME, Event::kTextsInAnyCase, Whole(a), Whole(b));
  return order;
}

int __wrap_strncmp(const char *a, const char *b, size_t count) {
  const int order = __real_strncmp(a, b, count);
  RecordCounted(GENTASK_FRAME, Event::kTexts, a, b, count);
  return order;
}

int __wrap_strncasecmp(const char *a, const char *b, size_t count) {
  const int order = __real_strncasecmp(a, b, count);
  RecordCounted(GENTASK_FRAME, Event::kTextsInAnyCase, a, b, count);
  return order;
}

int __wrap_memcmp(const void *a, const void *b, size_t count) {
  const int order = __real_memcmp(a, b, count);
  if (count % sizeof(int32_t) != 0 || Whole(a).size + 1 >= count || Whole(b).size + 1 >= count) {
    RecordCounted(GENTASK_FRAME, Event::kTexts, a, b, count);
  } else if (count % sizeof(int64_t) == 0) {
    RecordItems<int64_t>(GENTASK_FRAME, a, b, count);
  } else {
    RecordItems<int32_t>(GENTASK_FRAME, a, b, count);
  }
  return order;
}

char *__wrap_strstr(const char *text, const char *part) {
  char *found = __real_strstr(text, part);
  RecordTexts(GENTASK_FRAME, Event::kHasPart, Whole(text), Whole(part));
  return found;
}

char *__wrap_strchr(const char *text, int wanted) {
  char *found = __real_strchr(text, wanted);
  const char letter = static_cast<char>(wanted);
  RecordTexts(GENTASK_FRAME, Event::kHasPart, Whole(text), {1, &letter});
  return found;
}

size_t __wrap__ZSt11_Hash_bytesPKvmm(const void *data, size_t size, size_t seed) {
  const size_t hash = __real__ZSt11_Hash_bytesPKvmm(data, size, seed);
  RecordTexts(GENTASK_FRAME, Event::kHashedText, {size, static_cast<const char *>(data)}, {0, ""});
  return hash;
}

// In CANN's ABI, `Ss` is std::string. A member takes its object first.
int _ZNKSs7compareEPKc(const string &a, const char *b) {
  return Compare(GENTASK_FRAME, Of(a), Of(b));
}

int _ZNKSs7compareERKSs(const string &a, const string &b) {
  return Compare(GENTASK_FRAME, Of(a), Of(b));
}

int _ZNKSs7compareEmmPKc(const string &a, size_t start, size_t count, const char *b) {
  return ComparePart(GENTASK_FRAME, a, start, count, Of(b));
}

int _ZNKSs7compareEmmPKcm(const string &a, size_t start, size_t count, const char *b, size_t size) {
  return ComparePart(GENTASK_FRAME, a, start, count, {size, b});
}

int _ZNKSs7compareEmmRKSs(const string &a, size_t start, size_t count, const string &b) {
  return ComparePart(GENTASK_FRAME, a, start, count, Of(b));
}

size_t _ZNKSs4findEPKcmm(const string &text, const char *part, size_t start, size_t size) {
  return Find(GENTASK_FRAME, Of(text), {size, part}, start);
}

size_t _ZNKSs4findEcm(const string &text, char letter, size_t start) {
  return Find(GENTASK_FRAME, Of(text), {1, &letter}, start);
}

size_t _ZNKSs5rfindEPKcmm(const string &text, const char *part, size_t last, size_t size) {
  return FindLast(GENTASK_FRAME, Of(text), {size, part}, last);
}

int _ZNKSt17basic_string_viewIcSt11char_traitsIcEE7compareES2_(const View &a, View b) {
  return Compare(GENTASK_FRAME, a, b);
}

size_t _ZNKSt17basic_string_viewIcSt11char_traitsIcEE4findEPKcmm(const View &text, const char *part,
                                                                 size_t start, size_t size) {
  return Find(GENTASK_FRAME, text, {size, part}, start);
}

size_t _ZNKSt17basic_string_viewIcSt11char_traitsIcEE5rfindEPKcmm(const View &text, const char *part,
                                                                  size_t last, size_t size) {
  return FindLast(GENTASK_FRAME, text, {size, part}, last);
}

// The library's operator== does not call compare() if the lengths differ, so it is replaced too.
#define GENTASK_EQUAL(symbol, Left, Right, sides) \
  bool symbol(Left a, Right b) { return Compare(GENTASK_FRAME, sides(a), sides(b)) == 0; }
GENTASK_EQUAL(_ZSteqIcSt11char_traitsIcESaIcEEbRKSbIT_T0_T1_EPKS3_, const string &, const char *, Of)
GENTASK_EQUAL(_ZSteqIcSt11char_traitsIcESaIcEEbRKSbIT_T0_T1_ES8_, const string &, const string &, Of)
GENTASK_EQUAL(
    _ZSteqIcEN9__gnu_cxx11__enable_ifIXsr9__is_charIT_EE7__valueEbE6__typeERKSbIS2_St11char_traitsIS2_ESaIS2_EESA_,
    const string &, const string &, Of)
GENTASK_EQUAL(
    _ZSteqIcEN9__gnu_cxx11__enable_ifIXsrSt9__is_charIT_E7__valueEbE6__typeERKSbIS3_St11char_traitsIS3_ESaIS3_EESC_,
    const string &, const string &, Of)
GENTASK_EQUAL(_ZSteqIcSt11char_traitsIcEEbSt17basic_string_viewIT_T0_ES5_, View, View, )
GENTASK_EQUAL(_ZSteqIcSt11char_traitsIcEEbSt17basic_string_viewIT_T0_ENSt15__type_identityIS5_E4typeE,
              View, View, )
GENTASK_EQUAL(_ZSteqIcSt11char_traitsIcEEbNSt15__type_identityISt17basic_string_viewIT_T0_EE4typeES6_,
              View, View, )

// std::hash of an integer, by the letter of its type.
#define GENTASK_HASH(letter, Type, Signed)                           \
  size_t _ZNKSt4hashI##letter##EclE##letter(const void *, Type key) { \
    RecordNumbers(GENTASK_FRAME, Event::kHashedInt, Signed(key), 0); \
    return static_cast<size_t>(key);                                 \
  }
GENTASK_HASH(h, uint8_t, int8_t)
GENTASK_HASH(i, int32_t, int32_t)
GENTASK_HASH(j, uint32_t, int32_t)
GENTASK_HASH(l, int64_t, int64_t)
GENTASK_HASH(m, uint64_t, int64_t)
}
}  // namespace gentask_standin
