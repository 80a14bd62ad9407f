// Makes a subject of any template over a hash policy and an allocator that has the interface of
// luatable/table.h.
#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <type_traits>
#include <utility>

#include "engine_adapter.h"
#include "engine_syntax.h"
#include "policies.h"
#include "tablefuzz/subject/subject.h"

namespace tablefuzz {

template <template <class Hash, class Allocator> class BasicTable, class OwnHash,
          template <class Engine> class BasicAdapter = EngineAdapter>
class EngineSubject final : public Subject {
  using Hash = ScriptHash<OwnHash>;
  using Allocator = ArenaAllocator<std::byte>;
  using Engine = BasicTable<Hash, Allocator>;
  using Adapter = BasicAdapter<Engine>;

 public:
  EngineSubject(std::string name, std::string summary, EngineNames names = {})
      : name_(std::move(name)), summary_(std::move(summary)), names_(std::move(names)) {
    if (names_.table.empty()) names_.table = name_;
  }

  Contract contract() const override {
    VerbSet verbs{Verb::get,        Verb::contains,    Verb::set,       Verb::erase,
                  Verb::size,       Verb::length,      Verb::next,      Verb::walk,
                  Verb::walk_erase, Verb::walk_set,    Verb::step,      Verb::clear,
                  Verb::collect,    Verb::self_assign, Verb::self_swap, Verb::copy,
                  Verb::copy_new,   Verb::move,        Verb::move_new,  Verb::swap,
                  Verb::fail_alloc};
    if (HasArrayPart<Engine>) verbs.add({Verb::reserve, Verb::rehash, Verb::presize});
    return {.name = name_,
            .summary = summary_,
            .verbs = verbs,
            .styles = style::constant | style::transparent,
            .domain = Domain::lua51,
            .follows_hash = true,
            .follows_allocators = true,
            .weak_own_hash = !std::is_same_v<OwnHash, RepeatableSeededHash>,
            .exceptions = Exceptions::strong,
            .concurrent_verbs = {Verb::get, Verb::contains, Verb::size, Verb::length, Verb::next,
                                 Verb::walk}};
  }

  std::vector<detail::CppSyntax> cpp_syntaxes(const detail::CppNeeds& needs) const override {
    return engine_syntaxes(names_, needs);
  }

  std::unique_ptr<Table> make_table(Environment& environment, int index) override {
    auto heap = heap_.lock();
    if (!heap) heap_ = heap = std::make_shared<typename Adapter::Heap>();
    const Allocator allocator(environment.settings().unequal_allocators ? index : 0);
    record_call(index == 0 ? "Table $table;" : "Table $table$arena;");
    return std::make_unique<Adapter>(std::make_unique<Engine>(Hash(environment), allocator),
                                     std::move(heap), index);
  }

 private:
  std::string name_;
  std::string summary_;
  EngineNames names_;
  std::weak_ptr<typename Adapter::Heap> heap_;  // Lives as long as a run's tables do.
};

}  // namespace tablefuzz
