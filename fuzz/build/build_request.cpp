#include "build_request.h"

#include <fmt/format.h>

#include <algorithm>
#include <regex>

#include "build_cache.h"

namespace tablefuzz::cli {

namespace fs = std::filesystem;

namespace {

bool among(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::find(words.begin(), words.end(), word) != words.end();
}

std::string stripped(const std::string& text, const char* edges) {
  const std::size_t first = text.find_first_not_of(edges);
  if (first == std::string::npos) return "";
  return text.substr(first, text.find_last_not_of(edges) + 1 - first);
}

fs::path existing_file(const fs::path& file) {
  if (!fs::is_regular_file(file)) throw std::runtime_error("no such file: " + file.string());
  return fs::absolute(file);
}

void sort_arguments(const Arguments& arguments, BuildRequest& request) {
  for (auto at = arguments.begin(); at != arguments.end(); ++at) {
    const std::string& word = *at;
    const bool is_file = !word.starts_with('-');
    const std::string extension = fs::path(word).extension().string();
    if (is_file && among(extension, {".c", ".cc", ".cpp", ".cxx", ".c++", ".C"})) {
      request.sources.push_back(existing_file(word));
      continue;
    }
    Arguments* sort = &request.common_arguments;
    if (word.starts_with("-std=")) {
      sort = word.find("++") == std::string::npos ? &request.c_arguments : &request.cxx_arguments;
    } else if ((is_file && !word.starts_with('@')) || word.starts_with("-l") ||
               word.starts_with("-L") || word.starts_with("-Wl,") || word == "-Xlinker") {
      sort = &request.link_arguments;
    }
    sort->push_back(word);
    if (among(word, {"-I", "-D", "-U", "-L", "-l", "-x", "-include", "-imacros", "-isystem",
                     "-iquote", "-idirafter", "-isysroot", "--sysroot", "-Xlinker", "-Xclang",
                     "-mllvm", "-target"})) {
      if (++at == arguments.end()) throw std::runtime_error(word + " after -- needs a value");
      sort->push_back(*at);
    }
  }
  // Our headers need C++20, which serves code written for an earlier standard.
  std::erase_if(request.cxx_arguments, [](const std::string& word) {
    return !among(word.substr(word.size() - 2), {"20", "2a", "2b", "23", "2c", "26"});
  });
}

void add_header(const std::string& given, BuildRequest& request) {
  std::string header = fs::is_regular_file(given) ? given : stripped(given, " \t\r\n<>\"");
  // The compiler itself turns -include into a line of source.
  if (header.empty() || header.find_first_of("\"\n\r") != std::string::npos) {
    throw std::runtime_error(
        fmt::format("--include needs a header's name or path, not {:?}", given));
  }
  if (fs::is_regular_file(header)) {
    // A library's headers name each other from their own folder, or from the one above.
    const fs::path file = fs::absolute(header);
    const fs::path folder = file.parent_path();
    request.includes.insert(request.includes.end(), {"-idirafter", folder.string(), "-idirafter",
                                                     (folder / "..").string()});
    header = file.string();
  }
  request.includes.insert(request.includes.end(), {"-include", header});
}

void add_template(const SubjectChoice& choice, BuildRequest& request) {
  request.is_set = choice.map.empty();
  request.title = stripped(request.is_set ? choice.set : choice.map, " \t\r\n");
  constexpr std::size_t longest_name = 1000;
  if (request.title.size() > longest_name ||
      !std::regex_match(request.title, std::regex(R"((::)?[A-Za-z_]\w*(::[A-Za-z_]\w*)*)"))) {
    throw std::runtime_error(fmt::format(
        "{} needs a template's name without its arguments, such as std::unordered_{}, "
        "not {:?}",
        request.is_set ? "--set" : "--map", request.is_set ? "set" : "map", request.title));
  }
  request.flavours = {Elements::plain, Elements::owning};
  if (choice.move_only) request.flavours.push_back(Elements::move_only);
  request.includes = {"-include", "tablefuzz/map.h"};
  for (const std::string& header : choice.includes) add_header(header, request);
}

void add_adapter(const SubjectChoice& choice, BuildRequest& request) {
  request.title = choice.adapter;
  const fs::path file = existing_file(choice.adapter);
  const std::string text = read_whole(file);
  const bool has_struct =
      std::regex_search(text, std::regex(R"((struct|class|using)\s+Adapter\b)"));
  if (!has_struct || std::regex_search(text, std::regex(R"(make_subject\s*\(\s*\)\s*\{)"))) {
    request.sources.push_back(file);
    return;
  }
  request.includes = {"-include", "tablefuzz/adapter.h"};
  for (const std::string& header : choice.includes) add_header(header, request);
  add_header(file.string(), request);
  request.wrapper = fmt::format(
      "std::unique_ptr<tablefuzz::Subject> tablefuzz::make_subject() {{\n"
      "  return adapter_subject<::Adapter>(\"{}\");\n}}\n",
      std::regex_replace(file.stem().string(), std::regex(R"([^\w.-])"), "_"));
}

std::string enumerator(Elements elements) {
  std::string name(elements_names[static_cast<std::size_t>(elements)]);
  std::replace(name.begin(), name.end(), '-', '_');
  return name;
}

}  // namespace

// The functions stand outside our namespace, whose names would hide the user's.
std::string BuildRequest::source_for(const std::vector<Elements>& some) const {
  std::string text;
  for (const Elements elements : some) {
    text += fmt::format(
        "tablefuzz::detail::Flavour tablefuzz_{0}() {{\n"
        "  return tablefuzz::detail::flavour_of<{1}, tablefuzz::Elements::{0}>(\n"
        "      TABLEFUZZ_DETAIL_NAMER({2}));\n}}\n",
        enumerator(elements), is_set, title);
  }
  if (some.front() != flavours.front()) return text;

  // A flavour that does not compile is left out of the link.
  std::string list = fmt::format("tablefuzz_{}()", enumerator(flavours.front()));
  for (auto other = flavours.begin() + 1; other != flavours.end(); ++other) {
    const std::string name = enumerator(*other);
    if (std::count(some.begin(), some.end(), *other) == 0) {
      text += fmt::format("[[gnu::weak]] tablefuzz::detail::Flavour tablefuzz_{}();\n", name);
    }
    list += fmt::format(
        ",\n      tablefuzz_{0} ? tablefuzz_{0}() : detail::Flavour{{Elements::{0}}}", name);
  }
  return text + fmt::format(
                    "std::unique_ptr<tablefuzz::Subject> tablefuzz::make_subject() {{\n"
                    "  return detail::make_map_subject(\"{}\", {{\n      {}}});\n}}\n",
                    title, list);
}

Arguments BuildRequest::key() const {
  Arguments words{flavours.empty() ? wrapper : source_for(flavours)};
  for (const fs::path& source : sources) words.push_back(source.string());
  for (const Arguments* more :
       {&includes, &common_arguments, &cxx_arguments, &c_arguments, &link_arguments}) {
    words.emplace_back();
    words.insert(words.end(), more->begin(), more->end());
  }
  // Arguments may hold relative paths.
  if (!common_arguments.empty() || !link_arguments.empty()) {
    words.push_back(fs::current_path().string());
  }
  return words;
}

BuildRequest make_request(const SubjectChoice& choice, const Installation& installation) {
  BuildRequest request;
  if (!choice.adapter.empty()) {
    add_adapter(choice, request);
  } else if (choice.needs_compiling()) {
    add_template(choice, request);
  } else {
    request.title = choice.name.empty() ? "engine" : choice.name;
    Recipe recipe = installation.recipe(request.title);
    request.sources = std::move(recipe.sources);
    request.common_arguments = std::move(recipe.compile_arguments);
    request.link_arguments = std::move(recipe.link_arguments);
  }
  sort_arguments(choice.compiler_arguments, request);
  return request;
}

}  // namespace tablefuzz::cli
