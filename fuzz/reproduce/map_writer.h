// Reproducers for --map and --set. They make the calls that the map adapter makes.
#pragma once

#include "tablefuzz/detail/flavour.h"
#include "writer.h"

namespace tablefuzz::reproducer {

class MapWriter final : public Writer {
 public:
  MapWriter(const Evidence& evidence, const detail::Flavour& flavour,
            std::vector<std::string> headers);

  std::string creation(int table) override;
  std::string statement(const Invocation& call) override;
  std::string revival(int table) override;
  std::string recovery(int table, bool unchanged) override;
  std::string comparison() override;

  std::string includes() override;
  std::string types() override;
  std::string fields() override;
  std::string bare_calls() override;

 private:
  // map_types.cpp
  void choose_support();
  void choose_words();
  std::string map_alias() const;
  // The constructor's arguments for a table with these functors and this allocator.
  std::string construction(const std::string& buckets, int state, const std::string& arena) const;
  std::string first_buckets() const;

  // map_entries.cpp, map_stores.cpp and map_walks.cpp. Each defines a method, and gives its name.
  std::string lookup(Verb verb, Style style, bool fallible);
  std::string store(Verb verb, Style style, bool fallible);
  std::string insertion(Verb verb, Style style, bool fallible);
  std::string removal(Verb verb, Style style, bool fallible);
  std::string traversal(Verb verb, Style style);
  // The overload that the verb and style come to, with the words to call it.
  const detail::Insertion* choose_insertion(Verb verb, Style& style, Vocabulary& local) const;

  // map_tables.cpp
  std::string whole_table_statement(const Invocation& call);
  std::string renewal(int table, const std::string& buckets, int state, const std::string& arena,
                      bool fallible);
  std::string with_settings_checked(const Invocation& call, const std::string& statement);

  // map_writer.cpp
  bool has(std::string_view flag) const { return vocabulary_.has(flag); }
  // The style, less the words for which the map has no overload of the verb.
  Style served(Verb verb, Style style) const;
  // For a method whose variable `it` is read in this way.
  Vocabulary reading(const detail::Reading& reading, Style style, bool fallible) const;
  std::string member(int table) const;

  const detail::Flavour& flavour_;
  const detail::Dialect& dialect_;
  std::vector<std::string> headers_;
  // The state of each table's functors, if assignments and swaps take them along.
  std::array<int, 2> states_{0, 1};
};

}  // namespace tablefuzz::reproducer
