// The keys, values and functors of one instantiation: ours for a template, its own for a class.
#pragma once

#include <functional>

#include "tablefuzz/subjects/map/entries.h"
#include "tablefuzz/subjects/map/functors.h"
#include "tablefuzz/subjects/map/instantiation.h"
#include "tablefuzz/subjects/map/members.h"

namespace tablefuzz::detail {

template <Elements kind>
constexpr auto element_type() {
  if constexpr (kind == Elements::plain) return Tag<std::int64_t>{};
  if constexpr (kind == Elements::owning) return Tag<Owning>{};
  if constexpr (kind == Elements::move_only) return Tag<MoveOnly>{};
  if constexpr (kind == Elements::strings) return Tag<std::string>{};
  if constexpr (kind == Elements::large) return Tag<Large>{};
  if constexpr (kind == Elements::throwing_move) return Tag<ThrowingMove>{};
}

// Converts between numbers and the types of elements.h, as Values does for other types.
template <class T>
struct ElementValues {
  static T make(std::int64_t number) {
    if constexpr (std::is_same_v<T, std::string>) {
      return text_of(number);
    } else {
      return T(number);
    }
  }
  static std::int64_t number(const T& element) { return number_of(element); }
  static Sameness compare(const T& left, const T& right) { return same_if(left == right); }
};

// The types that a template is given for one kind of elements.
template <Elements kind, bool set>
struct Types {
  static constexpr Elements elements = kind;
  static constexpr bool is_set = set;
  static constexpr bool is_class =
      false;  // the map is a class, with key and value types of its own
  // Neither its elements nor its functors can throw, and its allocator propagates.
  static constexpr bool plain = kind == Elements::plain || kind == Elements::large;
  static constexpr bool copyable = kind != Elements::move_only;
  static constexpr bool zero_is_default = true;
  static constexpr bool compares = true;  // == on two entries compares their numbers

  using Value = typename decltype(element_type<kind>())::type;
  using Key = std::conditional_t<
      set, Value,
      std::conditional_t<plain || lists(TABLEFUZZ_OMIT, "integer_keys"), std::int64_t,
                         std::conditional_t<copyable, Value, Owning>>>;
  using KeyNumbers = ElementValues<Key>;
  using ValueNumbers = ElementValues<Value>;
  using Hash = std::conditional_t<plain, PlainHash<Key>, OwningHash<Key>>;
  using Equal = std::conditional_t<plain, PlainEqual<Key>, OwningEqual<Key>>;
  // Integers and strings keep std::less, for which sorted maps have code of their own.
  static constexpr bool takes_our_order = std::is_base_of_v<Owning, Key>;
  using Less = OwningLess<Key>;
  template <class T>
  using Allocator = ArenaAllocator<T, std::bool_constant<plain>>;
};

template <class K = Unknown, class V = Unknown, class... Rest>
struct FirstTwo {
  using First = K;
  using Second = V;
};

// The first two arguments of a class that is an instance of a template. There is one pattern for
// any number of them, since a template with default arguments would match several.
template <class Map>
struct LeadingArguments : FirstTwo<> {};
template <template <class...> class Template, class... Arguments>
struct LeadingArguments<Template<Arguments...>> : FirstTwo<Arguments...> {};

template <class Part, class Iterator>
concept is_shown = !std::is_same_v<PartType<Part, Iterator>, Unknown>;

// A class names its keys and values by typedefs, or shows them through its iterators or those of
// items(), or has them as its first template arguments.
template <class Map, bool is_set, class Iterator = BeginOf<Map>, class Listed = ItemsIterator<Map>>
auto own_key() {
  if constexpr (requires { typename Map::key_type; }) {
    return Tag<std::remove_cv_t<typename Map::key_type>>{};
  } else if constexpr (is_shown<KeyPart<void, is_set, Iterator>, Iterator>) {
    return Tag<std::remove_cvref_t<PartType<KeyPart<void, is_set, Iterator>, Iterator>>>{};
  } else if constexpr (!std::is_same_v<Listed, Unknown>) {
    return own_key<Map, is_set, Listed, Unknown>();
  } else {
    return Tag<typename LeadingArguments<Map>::First>{};
  }
}
template <class Map, class Iterator = BeginOf<Map>, class Listed = ItemsIterator<Map>>
auto own_value() {
  if constexpr (requires { typename Map::mapped_type; }) {
    return Tag<typename Map::mapped_type>{};
  } else if constexpr (is_shown<ValuePart<void, Iterator>, Iterator>) {
    return Tag<std::remove_cvref_t<PartType<ValuePart<void, Iterator>, Iterator>>>{};
  } else if constexpr (!std::is_same_v<Listed, Unknown>) {
    return own_value<Map, Listed, Unknown>();
  } else {
    return Tag<typename LeadingArguments<Map>::Second>{};
  }
}

template <class T>
inline constexpr bool orders = false;
template <class T>
inline constexpr bool orders<std::less<T>> = true;
template <class T>
inline constexpr bool orders<std::greater<T>> = true;

// The hash that a class is known to use, or is likely to; void if there is none.
template <class Map, class Key>
auto own_hasher() {
  if constexpr (requires(const Key& key) { (typename Map::hasher()(key) % 2); }) {
    return Tag<typename Map::hasher>{};
  } else if constexpr (requires { typename Map::key_compare; } ||
                       !std::is_default_constructible_v<std::hash<Key>>) {
    return Tag<void>{};
  } else {
    return Tag<std::hash<Key>>{};
  }
}

// The KeyRules by which a class tells its keys apart. None are needed for scalars and strings
// under std::equal_to, std::less or std::greater.
template <class Map, class Key>
auto table_rules() {
  constexpr bool simple = outer_form<Key>() < Form::tuple;
  if constexpr (requires(const Key& key) { (typename Map::key_compare()(key, key) == true); }) {
    using Less = typename Map::key_compare;
    return KeyRules<void, void,
                    std::conditional_t<simple && orders<Less>, void, ComesFirst<Less>>>{};
  } else if constexpr (requires(const Key& key) { (typename Map::key_equal()(key, key)); }) {
    using Same = typename Map::key_equal;
    constexpr bool standard =
        std::is_same_v<Same, std::equal_to<Key>> || std::is_same_v<Same, std::equal_to<>>;
    if constexpr (simple && standard) {
      return KeyRules<>{};
    } else if constexpr (requires { typename Map::hasher; }) {
      return KeyRules<Same, typename decltype(own_hasher<Map, Key>())::type>{};
    } else {
      return KeyRules<Same>{};
    }
  } else {
    return own_rules<Key>();
  }
}

// A class's keys. Its hash cannot be forced, so a script's number stands for a key that collides
// under that hash as the script asks.
template <class Map, class Key>
struct CollidingKeys {
  using Base = Keys<Key, decltype(table_rules<Map, Key>())>;
  using Hash = typename decltype(own_hasher<Map, Key>())::type;
  static constexpr bool chooses = !std::is_void_v<Hash> && Base::bits >= KeyChooser::least_bits;

  static std::uint64_t hash([[maybe_unused]] std::int64_t number) {
    if constexpr (chooses) return static_cast<std::uint64_t>(Hash()(Base::make(number)));
    return 0;
  }
  static inline KeyChooser::LastKeys last_keys{};
  static constexpr KeyChooser chooser{Base::class_of, chooses ? hash : nullptr, &last_keys,
                                      Base::bits, signature_with<Hash>()};

  static Key make(std::int64_t number) { return Base::make(chooser.choose(number)); }
  static std::int64_t number(const Key& key) { return Base::number(key); }
  static Sameness compare(const Key& left, const Key& right) { return Base::compare(left, right); }
  static std::int64_t class_of(std::int64_t number) {
    return Base::class_of(chooser.choose(number));
  }
};

// As Types, for a class. The build looks for the names of these two in a compiler's errors.
template <class Map, class OwnKey, class OwnValue, bool set>
struct OwnTypes : Types<Elements::plain, set> {
  using Key = OwnKey;
  using Value = OwnValue;
  using KeyNumbers = CollidingKeys<Map, Key>;
  using ValueNumbers = std::conditional_t<set, Values<std::int64_t>, Values<Value>>;
  static constexpr bool is_class = true;
  static constexpr bool copyable = KeyNumbers::Base::copyable && (set || ValueNumbers::copyable);
  static constexpr bool zero_is_default = ValueNumbers::zero_is_default;
  static constexpr bool compares =
      KeyNumbers::Base::has_plain_equality && ValueNumbers::has_plain_equality;
};

}  // namespace tablefuzz::detail
