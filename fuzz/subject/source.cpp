#include "tablefuzz/subject/source.h"

#include <fmt/format.h>

#include <cctype>

namespace tablefuzz::detail {

void record(Line kind, std::string_view text) {
  if (SourceRecorder* recorder = source_recorder) recorder->record(kind, text);
}

bool is_name_letter(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_';
}

bool mentions(std::string_view text, std::string_view name) {
  for (std::size_t at = text.find(name); at != text.npos; at = text.find(name, at + 1)) {
    const std::size_t end = at + name.size();
    if ((at == 0 || !is_name_letter(text[at - 1])) &&
        (end == text.size() || !is_name_letter(text[end]))) {
      return true;
    }
  }
  return false;
}

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  for (std::size_t at = text.find(from); at != text.npos; at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
  return text;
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
    case HashKind::constant: return fmt::format("{}return {}UL{};\n", indent, hash.amount, salted);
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
