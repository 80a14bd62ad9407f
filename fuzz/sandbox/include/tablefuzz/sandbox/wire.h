// Messages between this program and a fork of it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tablefuzz/check/run.h"

namespace tablefuzz::wire {

// Each is framed by its length. Returns false if the other end has gone.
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

struct Reply {
  Result result;
  std::vector<std::uint32_t> features;
};

std::string pack(Request request);
std::string pack(Reply reply);
Request unpack_request(std::string_view message);
Reply unpack_reply(std::string_view message);

}  // namespace tablefuzz::wire
