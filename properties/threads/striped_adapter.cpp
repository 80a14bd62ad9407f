// The striped table as a user's adapter, with the fault that $FAULT names.
#include <cstdlib>

#include "striped_table.h"

struct Adapter : planted::StripedTable {
  Adapter() {
    const char* const name = std::getenv("FAULT");
    for (const planted::Planted& planted : planted::catalogue) {
      if (name != nullptr && planted.name == name) planted::active_fault = planted.fault;
    }
  }
};
