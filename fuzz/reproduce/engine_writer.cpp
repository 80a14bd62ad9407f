#include "engine_writer.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "engine_stencils.h"

namespace tablefuzz::reproducer {
namespace {

struct Engine {
  std::string_view subject;
  const char* header;
  const char* name;
  const char* own_hash;
  const char* folder;  // that holds the header, under an installation's prefix
};

constexpr Engine engines[] = {
    {"engine", "luatable/lua51_table.h", "luatable::BasicLua51Table", "luatable::Lua51Hash", ""},
    {"engine-flat", "luatable/flat_table.h", "luatable::BasicFlatTable", "luatable::SeededHash",
     ""},
    {"engine-probing", "luatable/probing_table.h", "luatable::BasicProbingTable",
     "luatable::ProbingHash", ""},
    {"tutorial", "tutorial_table.h", "tablefuzz::TutorialTable", "tablefuzz::TutorialHash",
     " -I PREFIX/share/tablefuzz/subjects/tutorial"}};

// Octal escapes, since they end after three digits.
std::string string_literal(std::string_view bytes) {
  std::string text = "\"";
  for (const char byte : bytes) {
    const bool plain = byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\' && byte != '?';
    text +=
        plain ? std::string(1, byte) : fmt::format("\\{:03o}", static_cast<unsigned char>(byte));
  }
  text += '"';
  return bytes.find('\0') == std::string_view::npos ? text
                                                    : fmt::format("{{{}, {}}}", text, bytes.size());
}

const Engine* engine_named(std::string_view subject) {
  for (const Engine& engine : engines) {
    if (engine.subject == subject) return &engine;
  }
  return nullptr;
}

bool is_refused(Datum key) { return key.is_nil() || key.is_nan(); }

class EngineWriter final : public Writer {
 public:
  EngineWriter(const Evidence& evidence, const Engine& engine) : Writer(evidence), engine_(engine) {
    const auto any = [&](auto holds) {
      return std::any_of(evidence.steps.begin(), evidence.steps.end(), holds);
    };
    auto& flags = vocabulary_.flags;
    const bool whole = evidence.plan.contract.verbs.has(Verb::erase);
    flags["erases"] = whole;
    flags["audits"] = whole && evidence.plan.checks(Rule::audit);
    flags["cursors"] = evidence.uses({Verb::step, Verb::set_cursor, Verb::erase_cursor});
    flags["forced"] = evidence.settings.hash.kind != HashKind::good;
    flags["seeded"] = engine.subject == "engine-flat";
    flags["wrapped"] = !flags["forced"] && (flags["seeded"] || flags["costs"]);
    flags["own_allocator"] = whole && (flags["arenas"] || flags["fail_alloc"] || flags["ledger"]);
    flags["boxed"] = evidence.uses({Verb::copy_new, Verb::move_new});
    flags["forbidden_keys"] =
        any([](const Step& step) { return step.verb == Verb::set && is_refused(step.key.view()); });
    flags["strings"] = any([](const Step& step) {
      return step.verb == Verb::collect || step.key.view().kind() == Kind::string ||
             step.value.view().kind() == Kind::string;
    });
    flags["forbidden_keys"] &= whole;
    vocabulary_.words = {{"map", flags["boxed"] ? "*map" : "map"},
                         {"other", flags["boxed"] ? "*other.map" : "other.map"},
                         {"own_hash", engine.own_hash},
                         {"table_template", engine.name}};
  }

  std::string literal(Datum datum) override {
    switch (datum.kind()) {
      case Kind::nil: return "Value()";
      case Kind::boolean: return fmt::format("Value::boolean({})", datum.as_boolean());
      case Kind::string: return fmt::format("pool.intern({})", string_literal(datum.as_string()));
      case Kind::real: break;
      default: return fmt::format("Value::pointer((void*){}UL)", datum.as_identity());
    }
    const double real = datum.as_real();
    if (std::isnan(real)) return "Value::number(NAN)";
    if (std::isinf(real)) return real > 0 ? "Value::number(HUGE_VAL)" : "Value::number(-HUGE_VAL)";
    const bool negative_zero = real == 0 && std::signbit(real);
    return fmt::format("Value::number({})", negative_zero ? "-0.0" : fmt::format("{}", real));
  }
  std::string number(const std::string& expression) override {
    return fmt::format("Value::integer({})", expression);
  }

  std::string creation(int table) override {
    created_ = table + 1;
    return fmt::format(
        "Table {}{{{}({})}};\n", table_name(table),
        vocabulary_.has("boxed") ? "std::make_unique<Map>" : "Map",
        vocabulary_.has("arenas") ? fmt::format("Hash(), Allocator<std::byte>({})", table) : "");
  }

  std::string statement(const Invocation& call) override {
    // The tutorial leaves these keys to its caller.
    const bool refused = call.key == "Value()" || call.key == "Value::number(NAN)";
    if (!vocabulary_.has("erases") && refused && info(call.verb).takes_key &&
        call.verb != Verb::next)
      return "";
    const std::string name = method(call.verb, call.style, call.fallible);
    if (call.verb != Verb::collect) return calling(name, call);
    return created_ == 1 ? "a.mark(), pool.sweep();\n" : "a.mark(), b.mark(), pool.sweep();\n";
  }

  std::string recovery(int table, bool /*unchanged*/) override {
    return vocabulary_.has("cursors") ? fmt::format("{}.end_traversals();\n", table_name(table))
                                      : "";
  }

  std::string comparison() override {
    if (vocabulary_.has("gets")) method(Verb::get, 0, false);
    if (vocabulary_.has("walks")) method(Verb::walk, 0, false);
    return define("compare", engine_comparing);
  }

  std::string includes() override {
    return fmt::format("#include <luatable/string_pool.h>\n#include <{}>\n", engine_.header);
  }
  std::string compiler_flags() override {
    return std::string(" -I PREFIX/include") + engine_.folder;
  }

  std::string types() override {
    std::string text = "using luatable::Value;\n\n";
    const bool forced = vocabulary_.has("forced");
    if (forced || vocabulary_.has("seeded")) text += vocabulary_.fill(fingerprinting) + '\n';
    if (forced) text += hash_function(*this) + '\n';
    if (vocabulary_.has("own_allocator")) text += allocator_template(*this) + '\n';
    return text + vocabulary_.fill(engine_types);
  }
  std::string fields() override { return vocabulary_.fill(engine_fields); }
  std::string bare_calls() override { return vocabulary_.fill(engine_bare_calls); }

 private:
  std::string method(Verb verb, Style style, bool fallible) {
    const bool traverses = info(verb).family == Family::traverse;
    const bool by_integer = verb == Verb::get && engine_.subject != "engine-probing";
    style &= traverses ? style::constant : by_integer ? style::transparent : 0;
    Vocabulary local = vocabulary_for(style, fallible);
    name_verb(local, verb);
    if (verb == Verb::erase_cursor) {
      local.words["edit"] = method(Verb::erase, 0, false);
    } else if (verb == Verb::set_cursor) {
      local.words["edit"] = method(Verb::set, 0, fallible);
    } else if (traverses) {
      define("meet", engine_meeting);
    }
    return define(method_name(verb, style, fallible), stencil_for(verb, engine_methods), local);
  }

  const Engine& engine_;
  int created_ = 0;
};

}  // namespace

bool is_engine(std::string_view subject) { return engine_named(subject) != nullptr; }

std::unique_ptr<Writer> engine_writer(const Evidence& evidence) {
  return std::make_unique<EngineWriter>(evidence, *engine_named(evidence.plan.contract.name));
}

}  // namespace tablefuzz::reproducer
