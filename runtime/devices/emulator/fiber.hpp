#pragma once

#include <csetjmp>
#include <functional>

namespace tilesmith::emulator {

// A thread of execution that runs only between resume() and its next suspend().
class Fiber {
 public:
  Fiber();
  ~Fiber();
  Fiber(const Fiber&) = delete;
  Fiber& operator=(const Fiber&) = delete;

  // The next resume() runs `body`, which must not throw. A body that had not ended is abandoned.
  void restart(std::function<void()> body);
  void resume();
  void suspend();

 private:
  static void enter();

  void* stack_;
  std::function<void()> body_;
  bool started_ = false;
  std::jmp_buf inside_{};
  std::jmp_buf outside_{};
};

}  // namespace tilesmith::emulator
