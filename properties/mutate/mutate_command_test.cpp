// `tablefuzz mutate`, as a user runs it. One test has the whole story, so that it compiles once.
#include "session.h"

namespace tablefuzz {
namespace {

// The environment gives it faults, so that they need no other build.
constexpr const char* list_header = R"(#include <stdlib.h>
struct List {
  struct Node { int key, value; Node* next; };
  Node* head = nullptr;
  int lookups{};
  ~List() { while (head) erase(head->key); }
  int* get(int key) {
    lookups ^= key;
    for (Node* node = head; node; node = node->next)
      if (node->key == key) return &node->value;
    return nullptr;
  }
  void set(int key, int value) {
    if (int* old = get(key)) { *old = value; return; }
    head = new Node{key, value, head};
  }
  bool erase(int key) {
    for (Node** link = &head; *link;) {
      Node* node = *link;
      if (node->key == key) { *link = node->next; delete node; return true; }
      link = &node->next;
    }
    return false;
  }
  template <class T> bool never_called(T a) { return a<lookups; }
  template <class T> static T* none() { return 0; }
};
)";

constexpr const char* list_adapter = R"(#include "list.h"
struct Adapter {
  List list;
  const bool is_faulty = getenv("FAULTY") != List::none<char>();
  void set(int key, int value) { if (!is_faulty || !list.get(key)) list.set(key, value); }
  int* get(int key) { return list.get(key); }
  bool erase(int key) { return list.erase(key); }
  void for_each(auto visit) { for (auto* at = list.head; at; at = at->next) visit(at->key, at->value); }
};
)";

using Mutate = Session;

TEST_F(Mutate, ScoresATableResumesAndRefusesOneThatFails) {
  write("src/list.h", list_header);
  write("src/adapter.cpp", list_adapter);
  const Files sources = files_in("src");
  const std::string mutate =
      "tablefuzz mutate --adapter src/adapter.cpp --runs 50 --runs-each 20 --skip "
      "fill,churn,drain,cost-memory --json";

  const Said first = run(0, mutate + " --jobs 2");
  const nlohmann::json result = first.json();
  EXPECT_EQ(files_in("src"), sources);
  ASSERT_EQ(result["survived"].size(), 2U) << first.err;
  EXPECT_EQ(result["survived"][0]["file"], "src/list.h");
  EXPECT_EQ(result["survived"][0]["line"], 8);
  EXPECT_EQ(result["survived"][0]["change"], "drop `lookups ^= key;`");
  EXPECT_EQ(result["caught"], result["mutants"].get<int>() - 2);
  // Among them are a leak, a use after free and a hang.
  EXPECT_GE(result["caught"], 12);
  EXPECT_TRUE(
      holds(first.err, "never run:\n  src/list.h:25: replace `a < lookups` with `a <= lookups`"));
  EXPECT_TRUE(holds(first.err, "no difference that was seen:\n  src/list.h:8: drop"));
  EXPECT_TRUE(
      holds(read("tablefuzz-out/report.html"), "a&lt;lookups; }</td></tr>\n<tr class='slip'>"));

  // As after a kill, the journal lacks its last verdicts.
  run(0, "head -n 5 tablefuzz-out/slips/journal >cut && mv cut tablefuzz-out/slips/journal");
  const Said resumed = run(0, mutate);
  EXPECT_TRUE(holds(resumed.err, "resuming: 4 of"));
  EXPECT_EQ(resumed.json(), result);

  const Said failing = run(2, "FAULTY=1 " + mutate + " --seed 2");
  EXPECT_FALSE(holds(failing.err, "resuming"));
  EXPECT_TRUE(holds(failing.err, "fails unmutated"));

  // The fault hides the overwrite in List::set, and its failure catches no slip.
  run(0, "mv tablefuzz-out/findings known");
  const Said known = run(0, "FAULTY=1 " + mutate + " --known known");
  EXPECT_TRUE(holds(known.err, "src/list.h:8: drop `lookups ^= key;`"));
  EXPECT_TRUE(holds(known.err, "src/list.h:14: drop `*old = value;`"));
  EXPECT_GE(known.json()["caught"], 8);
}

TEST_F(Mutate, RefusesWhatItCannotPlantSlipsIn) {
  EXPECT_TRUE(holds(run(2, "tablefuzz mutate --lua lua5.1").err, "does not go with"));
  EXPECT_TRUE(holds(run(2, "tablefuzz mutate --threads 2").err, "does not go with"));
  EXPECT_TRUE(holds(run(2, "tablefuzz mutate --only missing.h").err, "no such file or folder"));
  EXPECT_TRUE(holds(run(2, "tablefuzz mutate --subject none").err, "no subject is called"));
}

}  // namespace
}  // namespace tablefuzz
