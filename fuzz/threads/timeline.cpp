#include "tablefuzz/threads/timeline.h"

#include <sys/mman.h>

#include <new>

namespace tablefuzz::threads {
namespace {

Timeline* shared_timeline = nullptr;

}  // namespace

Timeline& timeline() {
  if (shared_timeline == nullptr) detach_timeline();
  return *shared_timeline;
}

void detach_timeline() {
  void* memory =
      mmap(nullptr, sizeof(Timeline), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) throw std::bad_alloc();
  shared_timeline = new (memory) Timeline;
}

}  // namespace tablefuzz::threads
