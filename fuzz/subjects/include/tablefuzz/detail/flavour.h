// One map template on one kind of elements, and the part of its adapter that is built beforehand.
#pragma once

#include <initializer_list>
#include <optional>

#include "tablefuzz/detail/dialect.h"
#include "tablefuzz/detail/functors.h"
#include "tablefuzz/subject/subject.h"

namespace tablefuzz::detail {

// What becomes of a hasher, an equality or an allocator.
enum class Use : std::uint8_t { not_taken, default_constructed, given };

struct Flavour {
  Elements elements = Elements::plain;
  bool is_set = false;
  VerbSet verbs;
  Style styles = 0;
  Use hash = Use::not_taken;
  Use equal = Use::not_taken;
  Use allocator = Use::not_taken;
  bool shows_allocator = false;
  bool inserts_two = false;       // insert(key, value), which may or may not overwrite
  bool erases_in_stride = false;  // erase(iterator) returns no iterator
  const char* omitted = "";
  Table* (*make_table)(int index) = nullptr;  // null for a flavour that did not compile
  const Dialect* dialect = nullptr;
};

// What the subjects of map.h and adapter.h tell a reproducer.
class TemplateSubject : public Subject {
 public:
  virtual const Flavour& flavour(Elements elements) const = 0;
  // Without it, all hashers and equalities are alike, and tables are default-constructed.
  virtual void give_functors_state(bool stateful) = 0;
};

class AdapterSubject : public Subject {
 public:
  virtual const AdapterDialect& dialect() const = 0;
};

// The first flavour decides which verbs the contract has.
std::unique_ptr<Subject> make_map_subject(const char* name,
                                          std::initializer_list<Flavour> flavours);

void complain(const char* rule, const char* symptom, const char* expected, const char* got);
void append(std::vector<Entry>& entries, Entry entry);
// Tells the leak checker that the object is dropped on purpose.
void forget_object(const void* object);

// While one lives, calls neither fail nor count as work: they are the adapter's, not the script's.
class Aside {
 public:
  Aside();
  ~Aside();
  Aside(const Aside&) = delete;
  Aside& operator=(const Aside&) = delete;

 private:
  std::array<std::uint64_t, 4> calls_;
  bool armed_;
};

// While one lives, default-constructed functors get this tuning.
class DefaultTuning {
 public:
  explicit DefaultTuning(Tuning tuning);
  ~DefaultTuning();
  DefaultTuning(const DefaultTuning&) = delete;
  DefaultTuning& operator=(const DefaultTuning&) = delete;

 private:
  Tuning outer_;
};

// The keys from an iterator to the end, as a set, if they are few.
struct Followers {
  static constexpr int most = 64;
  int count = 0;
  std::uint64_t digest = 0;

  bool known() const { return count <= most; }
  void add(std::int64_t key);
  // Complains unless `after`, from the iterator that an erase returned, is the same set.
  void expect(const Followers& after) const;
};

// What a map holds besides entries. What it has no member to show is assumed.
struct Setup {
  Tuning hash;
  Tuning equal;
  float max_load = 0;
  int arena = 0;
};

// What is the same in the adapter of every map.
class MapBase : public Table {
 public:
  MapBase(const MapBase&) = delete;
  MapBase& operator=(const MapBase&) = delete;
  std::uint32_t modulus() final;

  static inline thread_local bool stateful = true;

 protected:
  MapBase(int index, bool takes_hash, bool takes_equal, bool shows_equal);
  ~MapBase() override;

  // Each complains about a setup that the last call had no right to leave, and then adopts it.
  void expect_unchanged(const Setup& now);
  void expect_from(const Setup& now, const Setup& source, bool copied);
  void expect_either(const Setup& now, const Setup& own, const Setup& source);
  // Complains if insert(key, value) has now both kept and overwritten a value.
  void expect_same_habit(bool overwrote);

  std::optional<bool> overwrites_;
  Setup first_setup_;
  Setup setup_;
  bool moved_from_ = false;
};

}  // namespace tablefuzz::detail
