// ucontext starts a fiber, but its switch makes a system call, so later switches use _longjmp.
#include "runtime/devices/emulator/fiber.hpp"

#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

#include <new>

namespace tilesmith::emulator {
namespace {

constexpr std::size_t stack_bytes = 256 << 10;

thread_local Fiber* entering = nullptr;

}  // namespace

Fiber::Fiber()
    : stack_(mmap(nullptr, stack_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1,
                  0)) {
  if (stack_ == MAP_FAILED) throw std::bad_alloc();
  mprotect(stack_, getpagesize(), PROT_NONE);  // an overflow faults
}

Fiber::~Fiber() { munmap(stack_, stack_bytes); }

void Fiber::restart(std::function<void()> body) {
  body_ = std::move(body);
  started_ = false;
}

void Fiber::enter() {
  Fiber* const self = entering;
  self->body_();
  _longjmp(self->outside_, 1);
}

void Fiber::resume() {
  if (_setjmp(outside_) != 0) return;
  if (started_) _longjmp(inside_, 1);
  started_ = true;
  ucontext_t start;
  getcontext(&start);
  start.uc_stack = {stack_, 0, stack_bytes};
  start.uc_link = nullptr;
  makecontext(&start, enter, 0);
  entering = this;
  setcontext(&start);
}

void Fiber::suspend() {
  if (_setjmp(inside_) == 0) _longjmp(outside_, 1);
}

}  // namespace tilesmith::emulator
