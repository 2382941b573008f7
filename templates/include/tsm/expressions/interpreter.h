// The expression that is any: it follows a program among the kernel's arguments. Each step works on all of a
// thread's elements, which share its cost.
#pragma once

#include "tsm/expressions/leaves.h"

namespace tsm {

template <class ItemType>
struct Interpreter {
  using Item = ItemType;  // which has a `program`
  static constexpr bool scales_d = true;

  static TSM_FUNCTION const Program& program(const Product& product) {
    return static_cast<const Item&>(product).program;
  }
  static TSM_FUNCTION bool is_gated(const Product& product) {
    return program(product).gating != Gating::none;
  }

  template <class Access>
  static TSM_FUNCTION void evaluate(Access& io) {
    using Values = typename Access::Values;
    const Program& steps = program(io.product());
    Values x = io.sums(0);
    Values kept[Program::most_kept];  // in local memory, which few programs touch
    TSM_NO_UNROLL
    for (int number = 0; number < steps.count; ++number) {
      const Step step = steps.steps[number];
      if (step.source != Step::Source::none) {
        const Values y = step.source == Step::Source::sums   ? io.sums(step.index)
                         : step.source == Step::Source::leaf ? io.read_any(step.index)
                         : step.source == Step::Source::constant
                             ? filled_with<Values>(steps.constants[step.index])
                             : kept[step.index];
        combine(step, x, y, kept);
      } else if (step.action == Step::Action::compute) {
        change(step.operation, x);
      } else {
        io.write_any(step.other, x);
      }
      if (step.keeps) kept[step.place] = x;
    }
    io.write(LeafD<typename Access::Output>{}, x);
  }

 private:
  template <class Values>
  static TSM_FUNCTION void combine(Step step, Values& x, Values y, const Values* kept) {
    if (step.action == Step::Action::load) {
      x = y;
      return;
    }
    if (step.action == Step::Action::reversed) {
      const Values first = y;
      y = x;
      x = first;
    }
    switch (step.operation) {
#define TSM_ROW(name, arguments, is_long)                                              \
  case Operation::name:                                                                \
    if constexpr ((arguments) == 2) operate_on<Operation::name, is_long>(x, y);        \
    if constexpr ((arguments) == 3) x = each<Operation::name>(x, y, kept[step.other]); \
    return;
      TSM_OPERATIONS(TSM_ROW)
#undef TSM_ROW
    }
  }

  template <class Values>
  static TSM_FUNCTION void change(Operation operation, Values& x) {
    switch (operation) {
#define TSM_ROW(name, arguments, is_long)                                        \
  case Operation::name:                                                          \
    if constexpr ((arguments) == 1) operate_on<Operation::name, is_long>(x, {}); \
    return;
      TSM_OPERATIONS(TSM_ROW)
#undef TSM_ROW
    }
  }

  // A long operation has code for a quarter of the elements, which rotate through it.
  template <Operation Op, bool IsLong, class Real, int Count>
  static TSM_FUNCTION void operate_on(Pack<Real, Count>& x, Pack<Real, Count> y) {
    constexpr int width = IsLong ? Count / 4 : Count;
    TSM_NO_UNROLL
    for (int done = 0; done < Count; done += width) {
      const Pack<Real, Count> before = x;
      const Pack<Real, Count> other = y;
      TSM_UNROLL
      for (int i = 0; i < Count; ++i) {
        const int from = (i + width) % Count;
        x[i] = from < width ? operate<Op>(before[from], other[from], Real{}) : before[from];
        y[i] = other[from];
      }
    }
  }
};

}  // namespace tsm
