#include "dictionary_adapter.h"
#include "tablefuzz/adapter.h"

std::unique_ptr<tablefuzz::Subject> tablefuzz::make_subject() {
  return adapter_subject<Adapter>("faults::Dictionary");
}
