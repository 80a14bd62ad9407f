#include "tablefuzz/check/null_offsets.h"

#include <atomic>
#include <cstdint>
#include <cstdlib>

namespace tablefuzz::check {

// What GCC and Clang pass to UBSan's handler.
struct TypeMismatch {
  const char* file;
  std::uint32_t line;
  std::uint32_t column;
  const void* type;
  std::uint8_t log_alignment;
  std::uint8_t kind;
};

extern "C" [[gnu::weak]] void __ubsan_handle_type_mismatch_v1_abort(TypeMismatch* mismatch,
                                                                    std::uintptr_t pointer);

namespace {

std::atomic<bool> null_offsets_allowed = false;

}  // namespace

NullOffsets::NullOffsets(bool allowed) { null_offsets_allowed = allowed; }
NullOffsets::~NullOffsets() { null_offsets_allowed = false; }

// The linker puts this in place of the handler from which UBSan recovers: see CMakeLists.txt.
extern "C" void tablefuzz_on_type_mismatch(TypeMismatch* mismatch, std::uintptr_t pointer) {
  constexpr std::uint8_t member_access = 3;
  // A member of a member is a little way past null. Nothing is mapped this low.
  constexpr std::uintptr_t lowest_address = 1 << 16;
  if (null_offsets_allowed && mismatch->kind == member_access && pointer < lowest_address) return;
  if (__ubsan_handle_type_mismatch_v1_abort != nullptr)
    __ubsan_handle_type_mismatch_v1_abort(mismatch, pointer);
  std::abort();
}

}  // namespace tablefuzz::check
