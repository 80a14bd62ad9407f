#include "tablefuzz/subject/source.h"

#include <fmt/core.h>

namespace tablefuzz::detail {

void record(Line kind, std::string_view text) {
  if (SourceRecorder* recorder = source_recorder) recorder->record(kind, text);
}

std::string string_literal(std::string_view bytes) {
  std::string text = "\"";
  for (const char byte : bytes) {
    const bool plain = byte >= ' ' && byte <= '~' &&
                       std::string_view("\"\\?$").find(byte) == std::string_view::npos;
    // An octal escape ends after three digits, whatever follows it.
    text +=
        plain ? std::string(1, byte) : fmt::format("\\{:03o}", static_cast<unsigned char>(byte));
  }
  return text + '"';
}

std::string hash_source(HashBehaviour hash, std::string_view salt, std::string_view indent) {
  const std::string salted = salt.empty() ? "" : fmt::format(" + {}", salt);
  std::string result;
  switch (hash.kind) {
    case HashKind::identity: return fmt::format("{}return bits{};\n", indent, salted);
    case HashKind::constant: return fmt::format("{}return {}{};\n", indent, hash.amount, salted);
    case HashKind::good: result = "bits ^ bits >> 31"; break;
    case HashKind::few: result = fmt::format("(bits ^ bits >> 31) % {}", hash.amount); break;
    case HashKind::low_bits: result = fmt::format("(bits ^ bits >> 31) << {}", hash.amount); break;
    case HashKind::high_bits: result = fmt::format("(bits ^ bits >> 31) >> {}", hash.amount); break;
    case HashKind::last_slots:
      result = fmt::format("~((bits ^ bits >> 31) % {})", hash.amount);
      break;
  }
  return fmt::format(
      "{0}bits += {1}0x9e3779b97f4a7c15;\n"
      "{0}bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;\n"
      "{0}bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;\n"
      "{0}return {2};\n",
      indent, salt.empty() ? "" : fmt::format("({} + 1) * ", salt), result);
}

}  // namespace tablefuzz::detail
