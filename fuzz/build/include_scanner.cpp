#include "tablefuzz/build/include_scanner.h"

#include <algorithm>
#include <cctype>

#include "tablefuzz/build/text_files.h"

namespace tablefuzz::cli {

namespace fs = std::filesystem;

namespace {

constexpr std::array system_include_folders{"/usr/local/include/", "/usr/include/"};

std::string_view after_blanks(std::string_view text) {
  return text.substr(std::min(text.find_first_not_of(" \t"), text.size()));
}

// Whether a comment is open at the end of the line, given whether one was at its start.
bool ends_in_comment(std::string_view line, bool in_comment) {
  if (!holds(line, in_comment ? "*/" : "/*")) return in_comment;
  bool in_string = false;
  for (std::size_t at = 0; at < line.size(); ++at) {
    const std::string_view rest = line.substr(at);
    if (in_string) {
      in_string = rest.front() != '"';
      if (rest.front() == '\\') ++at;
    } else if (rest.starts_with(in_comment ? "*/" : "/*")) {
      in_comment = !in_comment;
      ++at;
    } else if (!in_comment) {
      if (rest.starts_with("//")) break;
      in_string = rest.front() == '"';
    }
  }
  return in_comment;
}

// What follows the # of each line that has one first, outside comments.
std::vector<std::string_view> directives_in(std::string_view source) {
  std::vector<std::string_view> directives;
  for (bool in_comment = false; !source.empty();) {
    const std::string_view line = after_blanks(source.substr(0, source.find('\n')));
    source.remove_prefix(std::min(source.find('\n'), source.size() - 1) + 1);
    if (!in_comment && line.starts_with('#')) directives.push_back(after_blanks(line.substr(1)));
    in_comment = ends_in_comment(line, in_comment);
  }
  return directives;
}

}  // namespace

std::vector<IncludeLine> include_lines(std::string_view source) {
  std::vector<std::string_view> directives = directives_in(without_byte_order_mark(source));
  std::erase_if(directives, [](std::string_view each) { return each.starts_with("pragma"); });
  const bool has_guard =
      directives.size() > 2 &&
      (directives[0].starts_with("ifndef") || directives[0].starts_with("if !defined")) &&
      directives[1].starts_with("define") && directives.back().starts_with("endif");
  int depth = has_guard ? -1 : 0;
  std::vector<IncludeLine> lines;
  for (const std::string_view directive : directives) {
    if (directive.starts_with("if")) ++depth;
    if (directive.starts_with("endif")) depth = std::max(depth - 1, 0);
    if (!directive.starts_with("include") || directive.starts_with("include_next")) continue;
    const std::string_view rest = after_blanks(directive.substr(std::size("include") - 1));
    IncludeLine& line = lines.emplace_back();
    line.is_quoted = rest.starts_with('"');
    if (line.is_quoted || rest.starts_with('<'))
      line.name = rest.substr(1, rest.find(line.is_quoted ? '"' : '>', 1) - 1);
    line.is_conditional = depth > 0 || line.name.empty();
  }
  return lines;
}

bool IncludeScanner::is_projects(Header header) {
  return header->starts_with('/') &&
         std::none_of(system_include_folders.begin(), system_include_folders.end(),
                      [header](const char* folder) { return header->starts_with(folder); });
}

auto IncludeScanner::header_at(const fs::path& file) -> Header {
  const auto [known, is_new] = by_path_.try_emplace(file.native());
  if (std::error_code unfit; is_new && fs::is_regular_file(file, unfit))
    known->second = &*headers_.insert(fs::canonical(file)).first;
  return known->second;
}

auto IncludeScanner::find(const IncludeLine& line, const fs::path& folder, const SearchPath& path)
    -> Header {
  Header found = nullptr;
  const auto look_in = [&](const auto& folders) {
    for (const auto& each : folders) {
      if (found == nullptr) found = header_at(fs::path(each) / line.name);
    }
  };
  if (line.is_quoted) {
    look_in(std::array{folder});
    look_in(path.quoted);
  }
  look_in(path.folders);
  look_in(system_include_folders);
  return found != nullptr ? found : &*headers_.insert(line.name).first;
}

auto IncludeScanner::headers_of(const CompileEntry& entry, const EntryFlags& flags, Reach reach)
    -> std::set<Header> {
  std::set<Header> reached;
  std::vector<Header> unread;
  const auto add = [&](Header header) {
    if (reached.insert(header).second && reach != Reach::direct && is_projects(header))
      unread.push_back(header);
  };
  if (const Header source = header_at(entry.file)) unread.push_back(source);
  for (const std::string& name : flags.forced_headers)
    add(find({name, true}, entry.directory, flags.search_path));

  auto& inclusions = inclusions_[flags.search_path];
  while (!unread.empty()) {
    const Header file = unread.back();
    unread.pop_back();
    if (!lines_.contains(file)) lines_[file] = include_lines(read_whole(*file));
    if (const auto [own, is_new] = inclusions.try_emplace(file); is_new) {
      const fs::path folder = fs::path(*file).parent_path();
      for (const IncludeLine& line : lines_[file])
        own->second.push_back({find(line, folder, flags.search_path), line.is_conditional});
    }
    for (const auto& [header, is_conditional] : inclusions[file]) {
      if (!is_conditional || reach == Reach::possible) add(header);
    }
  }
  return reached;
}

}  // namespace tablefuzz::cli
