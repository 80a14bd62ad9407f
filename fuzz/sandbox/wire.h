// Messages between this program and its children, whether forked or started anew.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tablefuzz/check/run.h"
#include "tablefuzz/sandbox/known_failures.h"

namespace tablefuzz::wire {

// Each message is sent after its length. Returns false if the other end has gone.
bool send(int descriptor, std::string_view message);
std::optional<std::string> receive(int descriptor);
// Takes the first message out of what has been collected, once it is whole.
std::optional<std::string> take(std::string& collected);

struct Request {
  std::string script;  // in byte form
  std::optional<std::uint64_t> stop_tick;
  bool wants_features = false;
  std::optional<std::uint64_t> work_limit;
};

// What a campaign's job is told, beyond what it finds in shared memory.
struct SearchOrders {
  std::vector<std::string> corpus_folders;
  KnownFailures known;
};

// Message is Request, SearchOrders, Result or Handover.
template <class Message>
std::string pack(Message message);
template <class Message>
Message unpack(std::string_view bytes);

}  // namespace tablefuzz::wire
