#include "tablefuzz/threads/event.h"

#include <fmt/format.h>

#include "tablefuzz/check/run.h"
#include "tablefuzz/check/verbs/shared.h"

namespace tablefuzz::threads {
namespace {

// Notes the entries of a walk or a scan, and stops one that meets too many.
class EventVisitor final : public Visitor {
 public:
  EventVisitor(Event& event, std::size_t most_entries, bool keeps_entries)
      : event_(event), most_entries_(most_entries), keeps_entries_(keeps_entries) {}

  Action visit(Datum key, Datum value) override {
    event_.walked += mix(mix(fingerprint(key)) + fingerprint(value));
    event_.is_endless = std::cmp_greater(++entries, most_entries_);
    if (event_.is_endless) return Action::stop;
    if (keeps_entries_) event_.met.push_back({key, value});
    const Call& call = *event_.call;
    if (info(call.verb).change != Change::erase || !check::is_chosen(call, entries))
      return Action::keep;
    event_.erased.push_back(key);
    return Action::erase;
  }

  std::int64_t entries = 0;

 private:
  Event& event_;
  std::size_t most_entries_;
  bool keeps_entries_;
};

// A thread's scan goes from its start to its end, and other threads may run between its calls.
void scan_to_end(Event& event, Table& table, Visitor& visitor) {
  std::uint64_t cursor = 0;
  for (std::int64_t calls = 1; (cursor = table.scan(cursor, visitor)) != 0; ++calls) {
    event.is_endless |= calls == limits::bulk_count;
    if (event.is_endless) return;
  }
}

// A string that a table hands back lives only until its next call, so a reply keeps its hash.
Reply reply_of(const Answer& answer) {
  const bool is_text = answer.value.kind() == Kind::string;
  return {answer.matches,
          is_text ? Datum::pointer(static_cast<std::uint32_t>(fingerprint(answer.value)))
                  : answer.value};
}

}  // namespace

void perform(Event& event, Table& table, std::size_t most_entries, bool keeps_entries) {
  Call call = *event.call;
  if (!writes(call.verb)) call.style |= style::constant;
  try {
    switch (info(call.verb).family) {
      case Family::lookup:
      case Family::store:
      case Family::remove:
      case Family::adjust: event.reply = reply_of(check::call_table(table, call)); break;
      case Family::query:
        if (call.verb == Verb::next) {
          event.walked = fingerprint(table.next(call.key).key);
        } else {
          event.reply.matches = call.verb == Verb::size ? table.size() : table.length();
        }
        break;
      case Family::traverse: {
        EventVisitor visitor(event, most_entries, keeps_entries);
        if (call.verb == Verb::scan) {
          scan_to_end(event, table, visitor);
        } else {
          table.walk(call, visitor);
        }
        event.reply.matches = visitor.entries;
        break;
      }
      case Family::own: event.reply.matches = table.call_own(call, event.contents) ? 1 : 0; break;
      // No contract lets threads make these at once.
      case Family::bulk:
      case Family::combine:
      case Family::fault:
      case Family::cost:
      case Family::schedule:
      case Family::lua: break;
    }
  } catch (const std::exception& error) {
    event.reply.threw = true;
    event.error = error.what();
  } catch (...) {
    event.reply.threw = true;
    event.error = "an exception that is no std::exception";
  }
}

std::string to_text(const Reply& reply, Verb verb) {
  if (reply.threw) return "an exception";
  if (!reply.value.is_nil()) return "found " + to_text(reply.value);
  // What a user's operation returns depends on a model that other writers may have outdated.
  if (!reply.matches || info(verb).family == Family::own) return "";
  if (info(verb).family == Family::traverse) return fmt::format("{} met", *reply.matches);
  if (!info(verb).takes_key || *reply.matches > 1) return std::to_string(*reply.matches);
  return *reply.matches == 0 ? "absent" : "present";
}

std::string to_text(const Event& event) {
  const Call& call = *event.call;
  const VerbInfo& verb = info(call.verb);
  std::string text(verb.name);
  if (verb.takes_key) text += " " + to_text(call.key);
  if (verb.takes_value) text += " " + to_text(call.value);
  const std::string reply = to_text(event.reply, call.verb);
  return fmt::format("{}{}{}{}",
                     event.thread == 0 ? "at the end, " : fmt::format("t{}: ", event.thread), text,
                     reply.empty() ? "" : " -> ", reply);
}

}  // namespace tablefuzz::threads
