#include "tablefuzz/build/tools.h"

#include <iterator>
#include <sstream>
#include <utility>

#include "tablefuzz/sandbox/process.h"

namespace tablefuzz::cli {

namespace fs = std::filesystem;

namespace {

constexpr std::chrono::milliseconds polling_time(10);

}  // namespace

Files parse_depfile(const std::string& text) {
  Files files;
  std::string name;
  for (std::size_t at = text.find(':') + 1; at < text.size(); ++at) {
    const char letter = text[at];
    const char next = text[at + 1];
    if ((letter == '\\' && (next == ' ' || next == '#')) || (letter == '$' && next == '$')) {
      name += text[++at];
    } else if (letter != ' ' && letter != '\n' && !(letter == '\\' && next == '\n')) {
      name += letter;
    } else if (!name.empty()) {
      files.insert(fs::absolute(std::exchange(name, {})));
    }
  }
  return files;
}

ToolRun Tools::run(const Arguments& command) const {
  if (!cancelled_) {
    // The tools' messages are read, so they must be in English.
    Child child(joined({{"env", "LC_ALL=C"}, command}));
    while (!cancelled_) {
      if (const std::optional<Exit> exit = child.wait_for(polling_time)) {
        return {exit->success(), std::move(child.output)};
      }
    }
  }
  throw std::runtime_error("the build was cancelled");
}

ToolRun Tools::compile(const Arguments& command, const fs::path& object) const {
  const fs::path rule = object.parent_path() / "rule";
  ToolRun result = run(joined(
      {command,
       {"-w", "-fdiagnostics-color=never", "-MD", "-MT", "object", "-MF", rule, "-o", object}}));
  if (result.succeeded) result.inputs = parse_depfile(read_whole(rule));
  return result;
}

ToolRun Tools::link(const Arguments& command, const fs::path& program) const {
  Arguments words = joined({command, {"-w", "-Wl,--trace", "-o", program}});
  // lld takes each % in its output's path for a random digit of a temporary file's name.
  if (program.string().find('%') != std::string::npos) std::erase(words, "-fuse-ld=lld");
  ToolRun result = run(words);
  // --trace lists each file that was read among the messages, or else an `archive(member)`.
  std::istringstream lines(std::exchange(result.output, {}));
  for (std::string line; std::getline(lines, line);) {
    const std::string file = line.ends_with(')') ? line.substr(0, line.rfind('(')) : line;
    std::error_code unfit;
    if (fs::is_regular_file(file, unfit)) {
      result.inputs.insert(fs::absolute(file));
    } else {
      result.output += line + '\n';
    }
  }
  return result;
}

Arguments Tools::libraries_for(const std::set<std::string>& namespaces,
                               const Files& headers) const {
  std::set<std::string> wanted;
  for (const std::string& name : namespaces) {
    wanted.insert({name, "lib" + name});
    for (const fs::path& header : headers) wanted.insert(name + '_' + header.stem().string());
  }
  Arguments query{"pkg-config", "--libs"};
  std::istringstream packages(run({"pkg-config", "--list-all"}).output);
  for (std::string name, rest; packages >> name && std::getline(packages, rest);) {
    if (wanted.contains(name)) query.push_back(name);
  }
  const ToolRun answer = run(query);
  if (!answer.succeeded) return {};
  std::istringstream words(answer.output);
  return {std::istream_iterator<std::string>(words), {}};
}

bool Tools::has_atomic_instructions(const Arguments& objects) const {
  std::istringstream lines(run(joined({{"objdump", "-d", "--no-show-raw-insn"}, objects})).output);
  for (std::string line; std::getline(lines, line);) {
    const std::string_view text = std::string_view(line).substr(line.find('\t') + 1);
    if (text.starts_with("xchg") && text.find('(') != text.npos) return true;
    // x86's prefix and fence. Then AArch64's fences, its exclusive and ordered accesses, and the
    // read-modify-writes of its version 8.1.
    for (const char* start :
         {"lock",   "mfence", "dmb",   "dsb",   "ldx",   "ldax",  "ldar",  "ldapr",
          "ldapur", "stl",    "swp",   "cas",   "ldadd", "ldclr", "ldeor", "ldset",
          "ldsm",   "ldum",   "stadd", "stclr", "steor", "stset", "stsm",  "stum"}) {
      if (text.starts_with(start)) return true;
    }
  }
  return false;
}

Arguments joined(std::initializer_list<Arguments> parts) {
  Arguments all;
  for (const Arguments& part : parts) all.insert(all.end(), part.begin(), part.end());
  return all;
}

}  // namespace tablefuzz::cli
