// The magic number, the version byte, the settings, then operations to the end.
// Numbers are base-128 varints, signed ones zigzagged. Input that ends early reads as zeros, and a
// number out of range is brought into it, so any bytes decode.
//
// In version 1 an operation opens with one byte for its verb and its table. In version 2 it opens
// with a byte for the verb and one for the table and the thread, and its style is a varint. Version
// 3 adds the byte of fresh memory to the settings, and `call`, whose name comes before its key.
#include "tablefuzz/script/bytes.h"

#include <algorithm>
#include <cmath>

namespace tablefuzz {
namespace {

static_assert(elements_names.size() == detail::versions.back().elements &&
                  hash_kinds.size() == detail::hash_kind_count,
              "an addition needs a new version in verb_table.h, read beside the old ones");

using detail::Version;

constexpr std::string_view magic = "\x89TFZ";
constexpr unsigned table_bit = 0x80;

// Text keeps only the sign of a NaN, and a script must be the same run in either form.
Datum spellable_real(double number) {
  return Datum::real(std::isnan(number) ? std::copysign(NAN, number) : number);
}

class Writer {
 public:
  Writer(Version version, std::size_t expected_bytes)
      : version_(version), buffer_(expected_bytes, '\0') {}

  std::size_t size() const { return size_; }
  std::string take(std::size_t count) {
    buffer_.resize(count);
    return std::move(buffer_);
  }

  void byte(unsigned value) {
    if (size_ == buffer_.size()) buffer_.resize(2 * size_);
    buffer_[size_++] = static_cast<char>(value);
  }

  void text(std::string_view value) {
    for (const char letter : value) byte(letter);
  }

  void varint(std::uint64_t value) {
    for (; value >= 0x80; value >>= 7) byte((value & 0x7f) | 0x80);
    byte(value);
  }

  void integer(std::int64_t value) {
    varint((static_cast<std::uint64_t>(value) << 1) ^ (value < 0 ? ~std::uint64_t{0} : 0));
  }

  void datum(Datum value) {
    byte(static_cast<unsigned>(value.kind()));
    switch (value.kind()) {
      case Kind::nil: return;
      case Kind::boolean: return byte(value.as_boolean() ? 1 : 0);
      case Kind::integer: return integer(value.as_integer());
      // The bytes are reversed, since the low bytes of most doubles are zero and a varint drops
      // high zeros.
      case Kind::real: return varint(__builtin_bswap64(value.as_integer()));
      case Kind::pointer:
      case Kind::object: return varint(value.as_identity());
      case Kind::string: varint(value.as_string().size()); return text(value.as_string());
    }
  }

  void settings(const Settings& value) {
    byte(static_cast<unsigned>(value.hash.kind));
    varint(value.hash.amount);
    byte(static_cast<unsigned>(value.elements));
    varint(value.modulus);
    byte((value.unequal_allocators ? 1 : 0) | (value.compare_rarely ? 2 : 0));
    if (version_.has_fresh_memory) varint(value.fresh_memory ? *value.fresh_memory + 1 : 0);
  }

  void operation(const Operation& value) {
    const VerbInfo& verb = info(value.verb);
    const unsigned table = value.table != 0 ? table_bit : 0;
    if (version_.number == 1) {
      byte(static_cast<unsigned>(value.verb) | table);
    } else {
      byte(static_cast<unsigned>(value.verb));
      byte(value.thread | table);
    }
    if (verb.family == Family::own) {
      varint(value.name.size());
      text(value.name);
    }
    if (verb.takes_key) datum(value.key.view());
    for (std::size_t index = 0; index < verb.numbers.size(); ++index) integer(value.numbers[index]);
    if (verb.takes_value) datum(value.value.view());
    if ((verb.styles & version_.styles) != 0) varint(value.style);
  }

 private:
  Version version_;
  std::string buffer_;
  std::size_t size_ = 0;
};

class Reader {
 public:
  Reader(Version version, std::string_view bytes) : version_(version), rest_(bytes) {}

  bool done() const { return rest_.empty(); }

  Settings settings() {
    Settings value;
    const unsigned kind = byte() % detail::hash_kind_count;
    value.hash.kind = static_cast<HashKind>(kind);
    value.hash.amount = std::clamp<std::uint64_t>(varint(), hash_kinds[kind].least_amount,
                                                  hash_kinds[kind].most_amount);
    value.elements = static_cast<Elements>(byte() % version_.elements);
    value.modulus = std::min<std::uint64_t>(varint(), max_modulus);
    const unsigned flags = byte();
    value.unequal_allocators = (flags & 1) != 0;
    value.compare_rarely = (flags & 2) != 0;
    if (const std::uint64_t fresh = version_.has_fresh_memory ? varint() : 0; fresh != 0) {
      value.fresh_memory = static_cast<std::uint8_t>(fresh - 1);
    }
    return value;
  }

  void operation(Operation& value) {
    const unsigned code = byte();
    const bool first_version = version_.number == 1;
    const unsigned place = first_version ? code & table_bit : byte();
    value.verb = static_cast<Verb>((first_version ? code & ~table_bit : code) % version_.verbs);
    value.table = (place & table_bit) != 0 ? 1 : 0;
    value.thread = (place & ~table_bit) % (version_.threads + 1);
    const VerbInfo& verb = info(value.verb);
    if (verb.family == Family::own) value.name = text(limits::name_bytes);
    if (verb.takes_key) value.key = datum();
    for (std::size_t index = 0; index < verb.numbers.size(); ++index) {
      value.numbers[index] = integer();
    }
    if (verb.takes_value) value.value = datum();
    const Style styles = verb.styles & version_.styles;
    if (styles != 0) value.style = (first_version ? byte() : varint()) & styles;
    if (!verb.numbers.empty()) normalise(value);
  }

 private:
  unsigned byte() {
    if (rest_.empty()) return 0;
    const auto value = static_cast<unsigned char>(rest_.front());
    rest_.remove_prefix(1);
    return value;
  }

  std::uint64_t varint() {
    std::uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
      const std::uint64_t next = byte();
      value |= (next & 0x7f) << shift;
      if (next < 0x80) break;
    }
    return value;
  }

  std::int64_t integer() {
    const std::uint64_t zigzag = varint();
    return static_cast<std::int64_t>((zigzag >> 1) ^ (0 - (zigzag & 1)));
  }

  std::string_view text(std::size_t most_bytes) {
    const std::size_t size = std::min<std::uint64_t>(varint(), most_bytes);
    const std::string_view letters = rest_.substr(0, size);
    rest_.remove_prefix(letters.size());
    return letters;
  }

  Datum datum() {
    switch (static_cast<Kind>(byte() % detail::datum_kinds)) {
      case Kind::nil: break;
      case Kind::boolean: return Datum::boolean((byte() & 1) != 0);
      case Kind::integer: return Datum::integer(integer());
      case Kind::real: return spellable_real(std::bit_cast<double>(__builtin_bswap64(varint())));
      case Kind::pointer: return Datum::pointer(varint());
      case Kind::object: return Datum::object(varint());
      case Kind::string: return Datum::string(text(limits::string_bytes));
    }
    return {};
  }

  Version version_;
  std::string_view rest_;
};

Reader reader_for(std::string_view input) {
  if (!is_byte_form(input) || input.size() == magic.size()) {
    throw ScriptError("the magic number or the version is missing");
  }
  const int number = static_cast<unsigned char>(input[magic.size()]);
  if (number < 1 || number > std::ssize(detail::versions)) {
    throw ScriptError("this release reads versions 1 to 3 of the byte form, not version " +
                      std::to_string(number));
  }
  return {detail::versions[number - 1], input.substr(magic.size() + 1)};
}

}  // namespace

bool is_byte_form(std::string_view input) { return input.starts_with(magic); }

std::string encode(const Script& script, std::size_t most_bytes) {
  constexpr std::size_t usual_operation_bytes = 8;
  const Version version = detail::versions[version_of(script) - 1];
  Writer writer(version, (script.operations.size() + 2) * usual_operation_bytes);
  writer.text(magic);
  writer.byte(version.number);
  writer.settings(script.settings);
  if (writer.size() > most_bytes) return {};
  for (const Operation& operation : script.operations) {
    const std::size_t whole = writer.size();
    writer.operation(operation);
    if (writer.size() > most_bytes) return writer.take(whole);
  }
  return writer.take(writer.size());
}

Script decode(std::string_view input) {
  constexpr std::size_t short_operation_bytes = 4;
  Reader reader = reader_for(input);
  Script script{reader.settings(), {}};
  script.operations.reserve(std::min(input.size() / short_operation_bytes, limits::operations));
  // One past the limit is enough for the caller to refuse the script.
  while (!reader.done() && script.operations.size() <= limits::operations) {
    reader.operation(script.operations.emplace_back());
  }
  return script;
}

bool decodes_within_limits(std::string_view input) {
  Reader reader = reader_for(input);
  reader.settings();
  std::int64_t steps = 0;
  for (std::size_t count = 1; !reader.done(); ++count) {
    Operation operation;
    reader.operation(operation);
    steps += step_count(operation);
    if (count > limits::operations || steps > limits::steps) return false;
  }
  return true;
}

}  // namespace tablefuzz
