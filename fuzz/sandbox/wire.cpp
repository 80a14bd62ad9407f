#include "tablefuzz/sandbox/wire.h"

#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "tablefuzz/options/option_info.h"
#include "tablefuzz/sandbox/restart.h"

namespace tablefuzz::wire {
namespace {

// Writing and reading go through the same lists of fields, so they cannot disagree.
struct Packer {
  std::string message;

  void bytes(void* data, std::size_t size) { message.append(static_cast<char*>(data), size); }
};

struct Unpacker {
  std::string_view rest;

  void bytes(void* data, std::size_t size) {
    rest.remove_prefix(rest.copy(static_cast<char*>(data), size));
  }
};

template <class Archive, class... T>
void plain(Archive& archive, T&... values) {
  static_assert((std::is_trivially_copyable_v<T> && ...));
  (archive.bytes(&values, sizeof values), ...);
}

template <class Archive, class Sequence>
void length_of(Archive& archive, Sequence& items) {
  std::size_t size = items.size();
  plain(archive, size);
  items.resize(size);
}

template <class Archive, class Sequence>
void sequence(Archive& archive, Sequence& items) {
  length_of(archive, items);
  if (!items.empty()) archive.bytes(items.data(), items.size() * sizeof items[0]);
}

template <class Archive>
void fields(Archive& archive, Request& request) {
  sequence(archive, request.script);
  plain(archive, request.stop_tick, request.wants_features, request.work_limit);
}

template <class Archive>
void fields(Archive& archive, Result& result) {
  bool failed = result.failure.has_value();
  plain(archive, result.operations, result.skipped, result.stop, result.refused, result.max_size,
        failed);
  if (!failed) return;
  if (!result.failure) result.failure.emplace();
  plain(archive, result.failure->position);
  sequence(archive, result.failure->log);
  length_of(archive, result.failure->violations);
  for (Violation& violation : result.failure->violations) {
    plain(archive, violation.rule);
    for (std::string* text :
         {&violation.symptom, &violation.expected, &violation.got, &violation.habit}) {
      sequence(archive, *text);
    }
  }
}

template <class Archive>
void strings(Archive& archive, std::vector<std::string>& texts) {
  length_of(archive, texts);
  for (std::string& text : texts) sequence(archive, text);
}

template <class Archive>
void fields(Archive& archive, SearchOrders& orders) {
  strings(archive, orders.corpus_folders);
  length_of(archive, orders.known.entries);
  for (auto& [identities, script, fatal, overwrites, repeats] : orders.known.entries) {
    strings(archive, identities);
    sequence(archive, script);
    plain(archive, fatal, overwrites, repeats);
  }
}

template <class Archive>
void fields(Archive& archive, Handover& handover) {
  for_each_choice(handover.choices,
                  [&]<class Member>(const OptionInfo& /*option*/, Member& member) {
                    if constexpr (std::is_same_v<Member, Words>) {
                      strings(archive, member);
                    } else if constexpr (std::is_same_v<Member, std::string>) {
                      sequence(archive, member);
                    } else {
                      plain(archive, member);
                    }
                  });
  plain(archive, handover.socket, handover.shared_memory);
  sequence(archive, handover.search);
}

bool read_exactly(int descriptor, void* data, std::size_t size) {
  return size == 0 || recv(descriptor, data, size, MSG_WAITALL) == static_cast<ssize_t>(size);
}

}  // namespace

bool send(int descriptor, std::string_view message) {
  const std::size_t size = message.size();
  std::string framed(reinterpret_cast<const char*>(&size), sizeof size);
  framed += message;
  for (std::string_view rest = framed; !rest.empty();) {
    const ssize_t written = ::send(descriptor, rest.data(), rest.size(), MSG_NOSIGNAL);
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) rest.remove_prefix(written);
  }
  return true;
}

std::optional<std::string> receive(int descriptor) {
  std::size_t size = 0;
  if (!read_exactly(descriptor, &size, sizeof size)) return std::nullopt;
  std::string message(size, '\0');
  if (!read_exactly(descriptor, message.data(), size)) return std::nullopt;
  return message;
}

std::optional<std::string> take(std::string& collected) {
  std::size_t size = 0;
  if (collected.size() < sizeof size) return std::nullopt;
  std::memcpy(&size, collected.data(), sizeof size);
  if (collected.size() - sizeof size < size) return std::nullopt;
  std::string message = collected.substr(sizeof size, size);
  collected.erase(0, sizeof size + size);
  return message;
}

template <class Message>
std::string pack(Message message) {
  Packer packer;
  fields(packer, message);
  return std::move(packer.message);
}

template <class Message>
Message unpack(std::string_view bytes) {
  Unpacker unpacker{bytes};
  Message message;
  fields(unpacker, message);
  return message;
}

template std::string pack(Request);
template Request unpack(std::string_view);
template std::string pack(Result);
template Result unpack(std::string_view);
template std::string pack(SearchOrders);
template SearchOrders unpack(std::string_view);
template std::string pack(Handover);
template Handover unpack(std::string_view);

}  // namespace tablefuzz::wire
