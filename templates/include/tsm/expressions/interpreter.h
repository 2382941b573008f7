// The expression that is any: it follows a program among the kernel's arguments. Each step works on all of a
// thread's elements, which share its cost.
#pragma once

#include "tsm/expressions/leaves.h"

namespace tsm {

struct Interpreter {
  using Item = InterpretedProduct;
  static constexpr bool scales_d = true;

  static TSM_FUNCTION const Program& program(const Product& product) {
    return static_cast<const InterpretedProduct&>(product).program;
  }
  static TSM_FUNCTION bool is_gated(const Product& product) {
    return program(product).gating != Gating::none;
  }

  template <class Access>
  static TSM_FUNCTION void evaluate(Access& io) {
    using Values = typename Access::Values;
    const Program& steps = program(io.product());
    Values x{};
    Values kept[Program::most_kept];  // in local memory, which few programs touch
    TSM_NO_UNROLL
    for (int number = 0; number < steps.count; ++number) {
      const Step step = steps.steps[number];
      Values y = x;
      if (step.source == Step::Source::sums) y = step.index == 0 ? io.sums(0) : io.sums(1);
      if (step.source == Step::Source::leaf) y = io.read_any(step.index);
      if (step.source == Step::Source::constant) y = filled_with<Values>(steps.constants[step.index]);
      if (step.source == Step::Source::kept) y = kept[step.index];
      if (step.action == Step::Action::write) {
        // D's step is the last, and its caller's.
        if (step.other != 0) io.write_any(step.other, x);
      } else if (step.action == Step::Action::load) {
        x = y;
      } else {
        x = computed(step, x, y, kept);
      }
      if (step.keeps) kept[step.place] = x;
    }
    io.write(LeafD<typename Access::Output>{}, x);
  }

 private:
  template <class Values>
  static TSM_FUNCTION Values computed(Step step, Values x, Values y, const Values* kept) {
    if (step.action == Step::Action::reversed) {
      const Values first = y;
      y = x;
      x = first;
    }
    switch (step.operation) {
#define TSM_ROW(name, arguments) \
  case Operation::name: return each<Operation::name>(x, y, (arguments) == 3 ? kept[step.other] : y);
      TSM_OPERATIONS(TSM_ROW)
#undef TSM_ROW
    }
    return x;
  }
};

}  // namespace tsm
