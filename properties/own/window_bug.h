// Chooses the bug of docs/examples/window_map.h while the program runs.
#pragma once

inline int window_bug = 0;
#define WINDOW_BUG window_bug

// Plants a bug for as long as it lives.
struct WindowBug {
  explicit WindowBug(int bug) { window_bug = bug; }
  ~WindowBug() { window_bug = 0; }
  WindowBug(const WindowBug&) = delete;
  WindowBug& operator=(const WindowBug&) = delete;
};
