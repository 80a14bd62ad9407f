#include "tablefuzz/build/search_paths.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <cctype>
#include <fstream>
#include <memory>
#include <unordered_map>
#include <unordered_set>
#include <utility>

namespace tablefuzz::cli {

namespace fs = std::filesystem;

namespace {

bool is_file(const fs::path& path) {
  std::error_code unfit;
  return fs::is_regular_file(path, unfit);
}

bool is_library(const fs::path& file) {
  return file.extension() == ".a" || file.extension() == ".so";
}

// The word itself, and the parts of one such as -Wl,-L,lib or --include-directory=src.
Arguments parts_of(const std::string& word) {
  Arguments parts{word};
  if (!word.starts_with('-')) return parts;
  for (std::size_t at = 0; (at = word.find_first_of(",=", at)) != std::string::npos;) {
    ++at;
    parts.push_back(word.substr(at, word.find(',', at) - at));
  }
  return parts;
}

std::set<std::string> searched_folders(const Files& inputs, const Arguments& command) {
  std::set<std::string> folders{"/usr/include", "/usr/local/include", "/usr/local/lib"};
  for (const std::string& word : command) {
    for (const std::string& part : parts_of(word)) {
      for (const std::string_view flag : {"", "-I", "-L", "-isystem", "-iquote", "-idirafter"}) {
        if (part.starts_with(flag)) folders.insert(part.substr(flag.size()));
      }
    }
  }
  for (const fs::path& input : inputs)
    folders.insert(input.native().substr(0, input.native().rfind('/')));
  return folders;
}

// The file names that the command's -l options stand for.
Files library_names(const Arguments& command) {
  Files names;
  bool follows_flag = false;
  for (const std::string& word : command) {
    for (const std::string& part : parts_of(word)) {
      const bool is_value = std::exchange(follows_flag, part == "-l");
      if (follows_flag || (!is_value && !part.starts_with("-l"))) continue;
      const std::string name = is_value ? part : part.substr(2);
      if (name.starts_with(':')) {
        names.insert(name.substr(1));
      } else {
        names.insert({"lib" + name + ".a", "lib" + name + ".so"});
      }
    }
  }
  return names;
}

// Adds what stands in <> or in quotes, and any other word that looks like a header's name, since a
// macro may put that in quotes.
void add_header_names(std::string_view line, Files& names) {
  constexpr std::string_view stops = " \t\r\n<>\"(),=\\";
  for (std::size_t at = 0; (at = line.find_first_not_of(stops, at)) != line.npos;) {
    const std::string_view word = line.substr(at, line.find_first_of(stops, at) - at);
    const char opener = at == 0 ? ' ' : line[at - 1];
    const std::size_t end = line.find_first_of(opener == '<' ? ">\n" : "\"\n", at);
    if ((opener == '<' || opener == '"') && end != line.npos && line[end] != '\n')
      names.insert(line.substr(at, end - at));
    if (holds(word, ".h")) names.insert(word);
    at += word.size();
  }
}

// The argument of __has_include may come from a macro, so every condition and definition counts.
// The system's headers have too many of those, and there only lines that name it are read.
void add_names_in_directives(const fs::path& source, Files& names) {
  const bool is_system = source.native().starts_with("/usr/");
  const std::string text = read_whole(source);
  if (is_system && !holds(text, "has_include") && !holds(text, "HAS_INCLUDE")) return;
  for (std::size_t at = 0; (at = text.find('#', at)) != text.npos;) {
    std::size_t end = text.find('\n', at);
    while (end != text.npos && text[text.find_last_not_of('\r', end - 1)] == '\\')
      end = text.find('\n', end + 1);
    const std::string_view line = std::string_view(text).substr(at, end - at);
    const std::string_view rest =
        line.substr(std::min(line.find_first_not_of("# \t"), line.size()));
    if (is_system
            ? holds(line, "has_include") || holds(line, "HAS_INCLUDE")
            : rest.starts_with("if") || rest.starts_with("elif") || rest.starts_with("define"))
      add_header_names(line, names);
    at = end;
  }
}

// Whether it is an object, an archive or a shared library.
bool is_linked(const fs::path& file) {
  return is_library(file) || file.extension() == ".o" || holds(file.filename().native(), ".so.");
}

}  // namespace

Arguments words_of(const std::string& contents, Quoting quoting) {
  const std::string text(without_byte_order_mark(contents));
  Arguments words(1);
  char quote = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    const char next = text[at + 1];
    if (letter == '\\' && (quoting == Quoting::response_file || quote == 0 ||
                           (quote == '"' && holds("\"\\$`", {&next, 1})))) {
      ++at;
      if (next != '\n' || quoting == Quoting::response_file) words.back() += next;
    } else if (quote == 0 ? letter == '"' || letter == '\'' : letter == quote) {
      quote = quote == 0 ? letter : '\0';
    } else if (quote != 0 || std::isspace(static_cast<unsigned char>(letter)) == 0) {
      words.back() += letter;
    } else if (!words.back().empty()) {
      words.emplace_back();
    }
  }
  return words;
}

Arguments with_response_files(const Arguments& command) {
  Arguments words = command;
  std::set<std::string> read;  // a file may name itself
  for (std::size_t index = 0; index < words.size(); ++index) {
    for (const std::string& part : parts_of(words[index])) {
      if (!part.starts_with('@') || !read.insert(part).second) continue;
      for (std::string& word : words_of(read_whole(part.substr(1)), Quoting::response_file))
        words.push_back(std::move(word));
    }
  }
  return words;
}

Files libraries_named(const Files& inputs, const Arguments& command) {
  Files libraries;
  const Files names = library_names(command);
  for (const std::string& folder : searched_folders(inputs, command)) {
    for (const fs::path& name : names) {
      if (!folder.empty() && is_file(folder / name)) libraries.insert(fs::absolute(folder / name));
    }
  }
  for (const std::string& word : command) {
    for (const std::string& part : parts_of(word)) {
      if (is_library(part) && is_file(part)) libraries.insert(fs::absolute(part));
    }
  }
  return libraries;
}

Files members_of_thin_archives(const Files& inputs) {
  Files members;
  for (const fs::path& archive : inputs) {
    std::string line;
    if (!is_library(archive)) continue;
    std::ifstream lines(archive, std::ios::binary);
    if (!std::getline(lines, line) || line != "!<thin>") continue;
    // Its table of names has a line for each member, as "PATH/".
    while (std::getline(lines, line)) {
      if (!line.ends_with('/')) continue;
      line.pop_back();
      if (is_file(archive.parent_path() / line)) members.insert(archive.parent_path() / line);
    }
  }
  return members;
}

Files names_sought(const Files& inputs, const Arguments& command) {
  Files names = library_names(command);
  for (const fs::path& input : inputs) {
    if (is_library(input)) {
      names.insert({input.stem() += ".a", input.stem() += ".so"});
    } else if (!is_linked(input)) {
      add_names_in_directives(input, names);
    }
  }
  for (std::size_t index = 0; index < command.size(); ++index) {
    if (command[index].starts_with("-D") || (index > 0 && command[index - 1] == "-D"))
      add_header_names(command[index], names);
  }
  return names;
}

// This runs several times between an edit and the search, over hundreds of inputs. So it keeps to
// strings and system calls: a std::filesystem::path allocates for each of its parts.
std::vector<std::string> findable_files(const Files& inputs, const Files& sought,
                                        const Arguments& command) {
  // An input may have been found by any tail of its path.
  std::unordered_map<std::string_view, std::unordered_set<std::string_view>> names_by_first_part;
  const auto add = [&](std::string_view name) {
    names_by_first_part[name.substr(0, name.find('/'))].insert(name);
  };
  for (const fs::path& name : sought) add(name.native());
  for (const fs::path& input : inputs) {
    const std::string_view path = input.native();
    // The compiler reaches the system's headers through many a "..", which no source has written.
    const bool is_system = path.starts_with("/usr/");
    for (std::size_t at = 0; (at = path.find('/', at)) != path.npos;) {
      const std::string_view name = path.substr(++at);
      if (!is_system || name.find("../") == name.npos) add(name);
    }
  }
  std::vector<std::string> found;
  const auto look_in = [&](const std::string& folder, int descriptor, std::string_view first_part) {
    const auto names = names_by_first_part.find(first_part);
    if (names == names_by_first_part.end()) return;
    // Each name is the end of a string, and so ends in a null.
    for (const std::string_view name : names->second) {
      struct stat status {};
      if (fstatat(descriptor, name.data(), &status, 0) == 0 && S_ISREG(status.st_mode))
        found.push_back((folder + '/').append(name));
    }
  };
  look_in("", AT_FDCWD, "");  // the absolute names
  for (const std::string& folder : searched_folders(inputs, command)) {
    const std::unique_ptr<DIR, int (*)(DIR*)> entries(opendir(folder.c_str()), closedir);
    if (entries == nullptr) continue;
    // The entries include "." and "..".
    while (const dirent* entry = readdir(entries.get()))
      look_in(folder, dirfd(entries.get()), entry->d_name);
  }
  std::sort(found.begin(), found.end());
  return found;
}

}  // namespace tablefuzz::cli
