#include "driven.h"

#include <fmt/format.h>

#include <fstream>
#include <nlohmann/json.hpp>

#include "tablefuzz/sandbox/process.h"

namespace bench {

DrivenTable::DrivenTable() {
  run(fmt::format(
      "ln -s {0}/fuzz tablefuzz && cp {0}/docs/examples/uthash_adapter.cpp adapter.cpp && "
      "{1} -std=c++20 -O2 -I. -DADAPTER='<adapter.cpp>' {0}/docs/examples/drivers/driver.cpp "
      "-o driver",
      tablefuzz::shell_quoted(TABLEFUZZ_SOURCE_DIR), tablefuzz::shell_quoted(TABLEFUZZ_COMPILER)));
}

double DrivenTable::in_process(unsigned seed, double seconds) const {
  return rate_of("--adapter adapter.cpp", seed, seconds);
}

double DrivenTable::behind_driver(unsigned seed, double seconds) const {
  return rate_of("--driver ./driver", seed, seconds);
}

double DrivenTable::rate_of(const std::string& subject, unsigned seed, double seconds) const {
  run(fmt::format("rm -rf out && {} fuzz {} --seed {} --time {} --out out --json >result.json",
                  tablefuzz::shell_quoted(TABLEFUZZ_COMMAND), subject, seed, seconds));
  const auto result = nlohmann::json::parse(std::ifstream(folder_.path() / "result.json"));
  return result.at("operations").get<double>() / result.at("search_seconds").get<double>();
}

void DrivenTable::run(const std::string& command) const {
  const std::filesystem::path& folder = folder_.path();
  tablefuzz::Child child(
      {"env", "-C", folder, "XDG_CACHE_HOME=" + (folder / "cache").string(), "sh", "-c", command});
  if (!child.wait().success()) throw std::runtime_error(command + " failed:\n" + child.output);
}

}  // namespace bench
