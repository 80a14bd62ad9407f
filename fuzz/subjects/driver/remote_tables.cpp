#include "tablefuzz/subjects/driver/remote_tables.h"

#include <algorithm>
#include <cctype>

#include "tablefuzz/subjects/driver/ideal_tables.h"

namespace tablefuzz::driver {
namespace {

// The driver answered `error`. The checker puts the type's name before the text.
struct DriverError : std::runtime_error {
  using std::runtime_error::runtime_error;
};
constexpr std::string_view error_type = "DriverError: ";

// What the checker is told of the call in which the driver died. It then ends a trace at that call.
constexpr const char* death_text = "the driver died";

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

// The first FILE.EXTENSION:LINE in the text, without its folders. Of a traceback of Python's, which
// writes `File "FILE", line LINE`, it is the last.
std::optional<std::string> place_in(std::string_view whole) {
  if (const std::size_t frame = whole.rfind("File \""); frame != whole.npos)
    whole.remove_prefix(frame);
  const std::string text = detail::replaced(std::string(whole), "\", line ", ":");
  const auto is_of_name = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '_' || letter == '-' || letter == '.';
  };
  for (std::size_t colon = 0; (colon = text.find(':', colon + 1)) != text.npos;) {
    std::size_t start = colon;
    while (start > 0 && is_of_name(text[start - 1])) --start;
    std::size_t end = colon + 1;
    while (end < text.size() && is_digit(text[end])) ++end;
    const std::size_t dot = text.rfind('.', colon);
    if (end > colon + 1 && dot != text.npos && dot > start && dot + 1 < colon &&
        !is_digit(text[dot + 1]))
      return text.substr(start, end - start);
  }
  return std::nullopt;
}

class RemoteTable;

// Makes the tables, and selects the right one before each request.
class RemoteSubject final : public Subject {
 public:
  RemoteSubject(const Plan& plan, const Protocol& its_protocol, Responder& responder,
                const Progress& progress)
      : protocol(its_protocol), plan_(plan), responder_(responder), progress_(progress) {}

  Contract contract() const override { return plan_.contract; }
  std::unique_ptr<Table> make_table(Environment& environment, int index) override;
  void release(std::size_t slot) { slots_[slot].is_taken = false; }

  // Throws for an error, and if there is no answer. The reply is valid until the next request.
  const Reply& ask(std::size_t slot, const Request& request) {
    if (slot != selected_) select(slot);
    detail::record(detail::Line::call, about(request.word).text);
    send(request);
    if (!protocol.serves(Word::use) && changes_table(request.word)) {
      slots_[slot].history.emplace_back(request,
                                        std::vector(request.keys.begin(), request.keys.end()));
    }
    return reply_;
  }

  // The last answer is then `ok`, so a line too many among the answers cannot go unseen.
  void drop_tables() {
    for (std::size_t slot = 0; slot < slots_.size(); ++slot) {
      if (!slots_[slot].was_made || (slot != 0 && !protocol.serves(Word::use))) continue;
      if (protocol.serves(Word::use) && slot != selected_) select(slot);
      send({Word::make});
    }
  }

  const Protocol& protocol;
  std::optional<Position> died_at;

 private:
  struct TableSlot {
    bool is_taken = false;
    bool was_made = false;
    // For a driver with one table: the requests that make this one again, each with its `keys`.
    std::vector<std::pair<Request, std::vector<std::int64_t>>> history;
  };

  bool changes_table(Word word) const {
    if (word == Word::get) return plan_.kind.evicts.has_value();
    return word != Word::size && word != Word::walk && word != Word::scan && word != Word::audit;
  }

  void send(const Request& request) {
    if (died_at) throw NoAnswer();
    const Responder::Outcome outcome = responder_.ask(request, reply_);
    if (outcome == Responder::Outcome::unknown) throw NoAnswer();
    if (outcome == Responder::Outcome::died) {
      died_at = progress_.position;
      throw KeyRefused(death_text);
    }
    if (reply_.is_error) throw DriverError(reply_.text);
  }

  void select(std::size_t slot) {
    // A script that takes turns between two large tables would need quadratic time.
    constexpr std::size_t most_repeated_requests = 1 << 22;
    selected_ = slot;
    if (protocol.serves(Word::use)) return send({.word = Word::use, .number = slot});
    for (auto& [request, keys] : slots_[slot].history) {
      if (++repeated_requests_ > most_repeated_requests) throw NoAnswer();
      request.keys = keys;
      send(request);
    }
  }

  const Plan& plan_;
  Responder& responder_;
  const Progress& progress_;
  std::array<TableSlot, table_slots> slots_;
  std::size_t selected_ = table_slots;
  std::size_t repeated_requests_ = 0;
  Reply reply_;
};

class RemoteTable final : public Table {
 public:
  RemoteTable(RemoteSubject& subject, std::size_t slot) : subject_(subject), slot_(slot) {}
  ~RemoteTable() override { subject_.release(slot_); }
  RemoteTable(const RemoteTable&) = delete;
  RemoteTable& operator=(const RemoteTable&) = delete;

  Answer lookup(const Call& call) override {
    const std::vector<std::int64_t>& found = ask({Word::get, call.key.as_integer()});
    return found.empty() ? Answer{0} : Answer{.matches = 1, .value = Datum::integer(found[0])};
  }

  Answer store(const Call& call) override {
    constexpr std::array ways{Word::set, Word::set_2, Word::set_3, Word::set_4};
    const Word word = call.verb == Verb::insert   ? Word::insert
                      : call.verb == Verb::update ? Word::update
                      : call.verb == Verb::set_by ? ways[call.numbers[0] - 1]
                                                  : Word::set;
    const std::vector<std::int64_t>& flag =
        ask({word, call.key.as_integer(), call.value.as_integer()});
    if (flag.empty()) return {};
    const bool was_present = (flag[0] != 0) == (word == Word::update);
    return {.matches = was_present ? 1 : 0, .may_be_refusal = was_present && word == Word::insert};
  }

  Answer remove(const Call& call) override {
    return {ask({Word::erase, call.key.as_integer()})[0]};
  }

  void walk(const Call& call, Visitor& visitor) override {
    const std::vector<std::int64_t>& met = ask({Word::walk});
    if (call.verb == Verb::erase_if) return erase_if(met, visitor);
    visit_all(met, visitor);
  }

  std::uint64_t scan(std::uint64_t cursor, Visitor& visitor) override {
    const std::vector<std::int64_t>& met = ask({.word = Word::scan, .number = cursor});
    detail::record(detail::Line::matches, std::to_string(cursor));
    visit_all(std::span(met).subspan(1), visitor);
    return static_cast<std::uint64_t>(met[0]);
  }

  std::int64_t size() override { return ask({Word::size})[0]; }
  std::size_t max_size() override { return subject_.protocol.max_size; }

  void adjust(const Call& call) override {
    ask({.word = find_word(info(call.verb).name).value(),
         .number = static_cast<std::uint64_t>(call.numbers[0])});
  }

  bool combine(const Call& /*call*/, Table& other) override {
    ask({.word = Word::copy, .number = static_cast<RemoteTable&>(other).slot_});
    return true;
  }

  std::optional<std::string> audit() override {
    if (!subject_.protocol.serves(Word::audit)) return std::nullopt;
    const std::string& broken = subject_.ask(slot_, {Word::audit}).text;
    return broken.empty() ? std::nullopt : std::optional(broken);
  }

  std::optional<std::string> show_key(Datum key) override {
    return subject_.protocol.key_text(key.as_integer());
  }
  bool precedes(Datum left, Datum right) override {
    return subject_.protocol.precedes(left.as_integer(), right.as_integer());
  }

 private:
  const std::vector<std::int64_t>& ask(const Request& request) {
    return subject_.ask(slot_, request).numbers;
  }

  static void visit_all(std::span<const std::int64_t> met, Visitor& visitor) {
    for (std::size_t at = 0; at < met.size(); at += 2) {
      if (visitor.visit(Datum::integer(met[at]), Datum::integer(met[at + 1])) ==
          Visitor::Action::stop)
        return;
    }
  }

  // A predicate cannot be sent, so the visitor chooses among the entries of a walk. It sees them by
  // rising key, which makes the request the same in whatever order the table walks.
  void erase_if(std::span<const std::int64_t> met, Visitor& visitor) {
    std::vector<std::pair<std::int64_t, std::int64_t>> entries;
    for (std::size_t at = 0; at < met.size(); at += 2) entries.emplace_back(met[at], met[at + 1]);
    std::sort(entries.begin(), entries.end());
    std::vector<std::int64_t> chosen;
    for (const auto& [key, value] : entries) {
      const Visitor::Action action = visitor.visit(Datum::integer(key), Datum::integer(value));
      if (action == Visitor::Action::stop) return;
      if (action == Visitor::Action::erase) chosen.push_back(key);
    }
    if (detail::source_recorder != nullptr) {
      std::string keys;
      for (const std::int64_t key : chosen) (keys += std::to_string(key)) += ' ';
      detail::record(detail::Line::key, keys);
    }
    visitor.count_erased(ask({.word = Word::erase_if, .keys = chosen})[0]);
  }

  RemoteSubject& subject_;
  std::size_t slot_;
};

std::unique_ptr<Table> RemoteSubject::make_table(Environment& environment, int /*index*/) {
  if (!slots_[0].was_made && protocol.serves(Word::hash))
    send({.word = Word::hash, .hash = environment.settings().hash});
  std::size_t slot = 0;
  while (slots_.at(slot).is_taken) ++slot;
  slots_[slot] = {.is_taken = true, .was_made = true};
  auto table = std::make_unique<RemoteTable>(*this, slot);
  ask(slot, {Word::make});
  return table;
}

// Gives the violations that `error` answers caused the driver's own words, and a name from them.
void name_errors(Failure& failure) {
  for (Violation& violation : failure.violations) {
    const std::size_t type = violation.got.find(error_type);
    if (violation.symptom != "exception" || type == std::string::npos) continue;
    violation.got.erase(0, type + error_type.size());
    if (const std::string name = name_of_error(violation.got); !name.empty())
      violation.symptom += ' ' + name;
  }
}

void blame_death(Failure death, const Position& position, const Plan& plan, Result& result) {
  // A wrong answer before the death is reported in its place.
  if (result.failure) {
    std::erase_if(result.failure->violations,
                  [](const Violation& each) { return each.got.starts_with(death_text); });
    if (!result.failure->violations.empty()) return;
  }
  result.failure.reset();
  result.stop = Stop::skipped_rule;
  if (!plan.checks(death.rule())) return;
  death.position = position;
  if (const std::optional<std::string> place = place_in(death.log);
      place && death.rule() == Rule::crash)
    death.violations.front().symptom += " at " + *place;
  result.failure = std::move(death);
  result.stop = Stop::none;
}

}  // namespace

std::string name_of_error(std::string_view text) {
  constexpr std::size_t most_letters = 60;
  if (const std::optional<std::string> place = place_in(text)) {
    // All the exceptions of a table in C may have the one place from which the driver calls it.
    const std::string_view type = text.substr(0, text.find(" at "));
    const bool has_type = !type.empty() && std::isupper(static_cast<unsigned char>(type[0])) != 0 &&
                          std::all_of(type.begin(), type.end(), detail::is_name_letter);
    return (has_type ? std::string(type) + " at " : "at ") + *place;
  }
  // A word with a digit or in quotes may be a key, a size or an address.
  std::string name;
  while (!text.empty() && name.size() < most_letters) {
    const std::string_view word = text.substr(0, text.find_first_of(" (:="));
    text.remove_prefix(std::min(word.size() + 1, text.size()));
    const auto is_plain = [](unsigned char letter) {
      return std::isalpha(letter) != 0 ||
             std::string_view("_-.,)").find(static_cast<char>(letter)) != std::string_view::npos;
    };
    if (word.empty() || !std::all_of(word.begin(), word.end(), is_plain)) continue;
    (name += name.empty() ? "" : " ") += word.substr(0, word.find_first_of(",)"));
  }
  return name.substr(0, most_letters);
}

Result play(const Script& script, const Plan& plan, const Protocol& protocol, Responder& responder,
            RunOptions options) {
  Progress own_progress;
  if (options.progress == nullptr) options.progress = &own_progress;
  // With a tick to stop at, the checker does not repeat the run to look for leaks in this process.
  options.stop_tick = options.stop_tick.value_or(UINT64_MAX);
  RemoteSubject subject(plan, protocol, responder, *options.progress);
  Result result = run(script, subject, plan, options);

  const Position& position = options.progress->position;
  const bool ran_to_the_end =
      !result.failure && !result.stopped_early() && position.step == script.operations.size();
  const bool died_in_the_run = subject.died_at.has_value();
  try {
    subject.drop_tables();
  } catch (const DriverError& error) {
    const Violation violation{Rule::error, "exception", "no exception",
                              std::string(error_type) + error.what()};
    if (ran_to_the_end && plan.checks(Rule::error))
      result.failure = Failure{{violation}, position, ""};
  } catch (const std::exception&) {
    if (ran_to_the_end) result.stop = Stop::no_answer;
  }
  if (subject.died_at && (died_in_the_run || ran_to_the_end))
    blame_death(responder.death(), *subject.died_at, plan, result);
  if (result.failure) name_errors(*result.failure);
  return result;
}

}  // namespace tablefuzz::driver
