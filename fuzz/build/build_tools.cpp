#include "build_tools.h"

#include <algorithm>
#include <iterator>
#include <list>
#include <sstream>
#include <thread>

#include "tablefuzz/sandbox/process.h"

namespace tablefuzz::cli {

namespace fs = std::filesystem;

std::vector<ToolRun> run_tools(const std::vector<Arguments>& commands) {
  std::vector<ToolRun> runs(commands.size());
  std::list<std::pair<std::size_t, Child>> running;
  for (std::size_t started = 0; started < commands.size() || !running.empty();) {
    for (; started < commands.size() &&
           running.size() < std::max(1U, std::thread::hardware_concurrency());
         ++started) {
      running.emplace_back(started, commands[started]);
    }
    running.remove_if([&runs](auto& job) {
      const std::optional<Exit> exit = job.second.wait_for(std::chrono::milliseconds(5));
      if (exit) runs[job.first] = {exit->success(), std::move(job.second.output)};
      return exit.has_value();
    });
  }
  return runs;
}

ToolRun run_tool(const Arguments& command) { return run_tools({command}).front(); }

Arguments joined(std::initializer_list<Arguments> parts) {
  Arguments all;
  for (const Arguments& part : parts) all.insert(all.end(), part.begin(), part.end());
  return all;
}

Arguments libraries_for(const std::set<std::string>& namespaces, const Files& headers) {
  std::set<std::string> wanted;
  for (const std::string& name : namespaces) {
    wanted.insert({name, "lib" + name});
    for (const fs::path& header : headers) wanted.insert(name + '_' + header.stem().string());
  }
  Arguments query{"pkg-config", "--libs"};
  std::istringstream packages(run_tool({"pkg-config", "--list-all"}).output);
  for (std::string name, rest; packages >> name && std::getline(packages, rest);) {
    if (wanted.contains(name)) query.push_back(name);
  }
  const ToolRun answer = run_tool(query);
  if (!answer.succeeded) return {};
  std::istringstream words(answer.output);
  return {std::istream_iterator<std::string>(words), {}};
}

}  // namespace tablefuzz::cli
