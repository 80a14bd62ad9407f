#include "tablefuzz/campaign/files.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <nlohmann/json.hpp>
#include <system_error>

#include "tablefuzz/script/datum.h"

namespace tablefuzz {
namespace {

namespace fs = std::filesystem;

bool write_all(int descriptor, std::string_view contents) {
  while (!contents.empty()) {
    const ssize_t written = write(descriptor, contents.data(), contents.size());
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) contents.remove_prefix(written);
  }
  return true;
}

// Returns the error's number, or 0.
int write_to(const fs::path& file, std::string_view contents, bool durable) {
  const int descriptor = open(file.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
  if (descriptor < 0) return errno;
  const bool written = write_all(descriptor, contents) && (!durable || fsync(descriptor) == 0);
  const int error = written ? 0 : errno;
  close(descriptor);
  return error;
}

int replace_whole(const fs::path& file, std::string_view contents, bool durable) {
  // Hidden, so that one left by a kill is never taken for an input.
  const fs::path draft =
      file.parent_path() / fmt::format(".{}.{}", file.filename().string(), getpid());
  int error = write_to(draft, contents, durable);
  if (error == 0 && rename(draft.c_str(), file.c_str()) != 0) error = errno;
  if (error != 0) unlink(draft.c_str());
  return error;
}

}  // namespace

void make_folder(const fs::path& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) throw std::system_error(error, "cannot make the folder " + folder.string());
}

void write_file(const fs::path& file, std::string_view contents, bool durable) {
  if (file.has_parent_path()) make_folder(file.parent_path());
  // A link, a pipe or a device, such as /dev/stdout, is to be written to and not replaced.
  const fs::file_status status = fs::symlink_status(file);
  const int error = fs::is_symlink(status) || fs::is_other(status)
                        ? write_to(file, contents, false)
                        : replace_whole(file, contents, durable);
  if (error != 0) {
    throw std::system_error(error, std::generic_category(), "cannot write " + file.string());
  }
}

std::string digest(std::string_view contents, std::size_t digits) {
  return fmt::format("{:016x}", fingerprint(Datum::string(contents))).substr(0, digits);
}

std::string as_utf8(std::string_view bytes) {
  using nlohmann::json;
  return json::parse(json(bytes).dump(-1, ' ', false, json::error_handler_t::replace));
}

}  // namespace tablefuzz
