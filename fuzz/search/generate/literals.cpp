#include "tablefuzz/search/generate/literals.h"

#include <cmath>
#include <limits>

namespace tablefuzz::search {
namespace {

using RealLimits = std::numeric_limits<double>;

constexpr std::array special_reals{0.0,
                                   -0.0,
                                   1.0,
                                   0.5,
                                   -1.0,
                                   RealLimits::quiet_NaN(),
                                   RealLimits::infinity(),
                                   -RealLimits::infinity(),
                                   RealLimits::max(),
                                   RealLimits::denorm_min(),
                                   1 + RealLimits::epsilon(),
                                   0x1p31,
                                   0x1p32,
                                   0x1p32 + 1,
                                   0x1p53,
                                   0x1p63,
                                   -0x1p63,
                                   0x1p64};

std::int64_t wrapping_sum(std::int64_t left, std::uint64_t right) {
  return static_cast<std::int64_t>(static_cast<std::uint64_t>(left) + right);
}

// Zero, or within one of a width's limit: what tables use as markers, and where they truncate.
std::int64_t special_integer(Random& random) {
  if (random.one_in(3)) return random.pick({0, 0, -1, -2});
  const std::uint64_t power = std::uint64_t{1}
                              << random.pick({7, 8, 15, 16, 26, 31, 31, 32, 32, 53, 63});
  return wrapping_sum(random.between(-1, 1), random.one_in(4) ? 0 - power : power);
}

std::string short_string(Random& random, std::int64_t span) {
  // Among them a zero byte, a high byte, two cases, and digits that read as a number.
  constexpr std::array<char, 6> awkward{'\0', '\xff', 'a', 'A', '1', '0'};
  if (!random.one_in(3)) return "k" + std::to_string(random.between(1, span));
  std::string text;
  for (std::size_t size = random.below(4); size > 0; --size) text += random.pick(awkward);
  return text;
}

// Long strings that differ in one byte. A hash that samples a string, or a comparison that stops
// early, takes them for one.
std::string colliding_string(Random& random, std::int64_t span) {
  std::string text(span % 2 == 0 ? 41 : random.pick({32, 64, 64, 300}), 'x');
  const std::size_t place = random.one_in(2) ? text.size() - 2 : random.below(text.size());
  text[place] = static_cast<char>('a' + random.below(26));
  return text;
}

}  // namespace

Literals::Literals(Random& random, const GeneratorOptions& options)
    : random_(random),
      options_(options),
      span_(random.pick({3, 4, 8, 9, 16, 33, 64, 200})),
      stride_(std::int64_t{1} << random.pick({1, 2, 3, 4, 5, 6, 8, 10, 16, 32})) {
  const auto kinds =
      static_cast<std::size_t>(options.lua_values ? Source::other : Source::special_integer);
  for (Source& source : sources_) {
    source = random.one_in(4) ? Source::dense : static_cast<Source>(random.below(kinds + 1));
  }
  if (random.one_in(3)) sources_.fill(sources_[0]);
}

Literal Literals::from(Source source) {
  switch (source) {
    case Source::dense: return Datum::integer(random_.between(1, span_));
    case Source::counting: return Datum::integer(++counter_);
    case Source::strided:
      return Datum::integer(random_.between(1, span_) * stride_ - random_.pick({0, 0, 1, 1, 2}));
    case Source::scattered: return Datum::integer(random_.between(-999, 9999));
    case Source::special_integer: return Datum::integer(special_integer(random_));
    case Source::real: return Datum::real(static_cast<double>(random_.between(-2, 2 * span_)) / 2);
    case Source::special_real: return Datum::real(random_.pick(special_reals));
    case Source::short_string: return Datum::string(short_string(random_, span_));
    case Source::colliding_string: return Datum::string(colliding_string(random_, span_));
    case Source::other: break;
  }
  const auto number = static_cast<std::uint32_t>(random_.between(0, span_));
  if (random_.one_in(4)) return Datum::boolean(random_.one_in(2));
  if (options_.objects && !random_.one_in(3)) return Datum::object(number);
  return random_.one_in(32) ? Datum{} : Datum::pointer(number * 16);
}

Literal Literals::key() { return from(random_.pick(sources_)); }

Literal Literals::value() {
  if (!random_.one_in(4)) return Datum::integer(random_.between(1, 60));
  if (!options_.lua_values) return from(Source::special_integer);
  if (random_.one_in(3)) return random_.one_in(2) ? Datum{} : Datum::boolean(false);
  return from(static_cast<Source>(
      random_.between(static_cast<int>(Source::special_integer), static_cast<int>(Source::other))));
}

Literal Literals::neighbour(Datum key) {
  if (key.kind() == Kind::real) {
    const double number = key.as_real();
    const std::array nearby{-number, std::floor(number), number + 1, std::nextafter(number, 0.0)};
    return Datum::real(random_.pick(nearby));
  }
  if (key.kind() == Kind::string && key.as_string().size() < limits::string_bytes) {
    std::string text(key.as_string());
    if (text.empty() || random_.one_in(2)) text += '\0';
    text.back() = static_cast<char>(text.back() ^ random_.pick({0, 1, 0x20, 0x80}));
    return Datum::string(text);
  }
  if (key.kind() != Kind::integer) return this->key();
  if (options_.lua_values && random_.one_in(4)) {
    if (random_.one_in(4)) return Datum::string(std::to_string(key.as_integer()));
    return Datum::real(static_cast<double>(key.as_integer()) + (random_.one_in(2) ? 0 : 0.5));
  }
  const std::int64_t distance = random_.pick({1, 1, 1, -1, -1, 2, stride_, -stride_, 8, 16, 100});
  return Datum::integer(wrapping_sum(key.as_integer(), distance));
}

}  // namespace tablefuzz::search
