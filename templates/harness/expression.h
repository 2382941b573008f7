// The right answer for an Epilogue. Its expression arrives as instructions, so a new one needs no new code.
#pragma once

#include "interval.h"
#include "reference.h"

namespace tsm::oracle {

enum class Action : u8 {
  number,
  acc,
  input,
  add,
  subtract,
  multiply,
  divide,
  negate,
  less,
  greater,
  less_equal,
  greater_equal,
  equal,
  not_equal,
  where,
  min,
  max,
  exp,
  log,
  sqrt,
  erf,
  activate
};

// It sets one slot, from up to three others.
struct Instruction {
  static constexpr int slot_count = 24;

  Action action;
  u8 to;
  u8 from[3];
  Activation activation;
  double number;
  View input;  // a vector has one stride of 0, and a scalar two

  // An output's row r takes the row first_row + r * row_step of acc, or of the input.
  i64 first_row;
  i64 row_step;
};

// One of reference.h's smooth activations that have no parameters; for dgelu, the slope at x.
TSM_FUNCTION Interval smooth_activation(Arithmetic in, Activation activation, Interval x) {
  if (!x.has_numbers()) return x;
  Interval y{infinity(), -infinity(), false};
  TSM_NO_UNROLL
  for (int end = 0; end < (x.is_point() ? 1 : 2); ++end) {
    const double at = end == 0 ? x.low : x.high;
    const Bounded value =
        activated_by_slope({activation == Activation::dgelu ? 1 : at, 0}, activation, 1, 1, at, in.unit());
    y = either(y, Interval::around(value.value, at == 0 && value.value == 0 ? 0 : value.error));
  }
  if (y.may_be_nan) return x.is_point() ? y : Interval::anything();
  if (activation == Activation::sigmoid) {
    y = {fmax(y.low, 0.0), fmin(y.high, 1.0), false};
  } else if (x.low < 2 && x.high > -2) {
    // Only here do the others turn, with a curvature under 1 and by less than 0.3.
    const double bulge = fmin((x.high - x.low) * (x.high - x.low) / 8, 0.3);
    y = {y.low - bulge, y.high + bulge, false};
  }
  return in.rounded(y).or_nan(x.may_be_nan);
}

constexpr double function_units = 8;  // of the last place, for a library's function and the reference's

// `p0` stands for E where that is an input.
TSM_FUNCTION Interval activated(Arithmetic in, Activation activation, Interval x, Interval p0, Interval p1) {
  const Interval zero = Interval::around(0);
  Activation curve = activation;
  Interval argument = x;
  Interval factor = Interval::around(1);
  switch (activation) {
    case Activation::none: return x;
    case Activation::abs: return magnitude_of(x);
    case Activation::relu: return maximum(x, zero);
    case Activation::leaky_relu: return selected(is_below(x, zero), in.product(x, p0), x);
    case Activation::clipped_relu: return selected(is_at_most(x, p0), zero, minimum(x, p1));
    case Activation::clamp: return minimum(maximum(x, p0), p1);
    case Activation::drelu: return selected(is_below(zero, p0), x, zero);
    case Activation::tanh:
      return in.product(
          p1, in.rising(in.product(p0, x), -infinity(), function_units, [](double at) { return tanh(at); }));
    case Activation::sigmoid:
    case Activation::silu:
    case Activation::gelu:
    case Activation::gelu_erf: break;
    case Activation::scaled_gelu:
      curve = Activation::gelu;
      factor = p0;
      break;
    case Activation::swish:
      curve = Activation::sigmoid;
      argument = in.product(p0, x);
      factor = x;
      break;
    case Activation::dgelu:
      argument = p0;
      factor = x;
      break;
  }
  return in.product(factor, smooth_activation(in, curve, argument));
}

// One output. An index is several of its elements. Counts those whose answer is open.
struct Evaluate {
  static constexpr int elements_each = 16;

  Arithmetic in;
  const Instruction* instructions;  // they leave their result in slot 0
  int instruction_count;
  const Bounded* acc;
  i64 acc_rows;
  View output;  // only its shape and type
  i64 elements;
  double scale;
  Bounded* expected;
  Bounded* peaks;      // the largest magnitude of each index, before the scale; null without amax
  const int* experts;  // as in Reference

  TSM_FUNCTION i64 indices() const { return ceil_div<i64>(elements, elements_each); }

  TSM_FUNCTION Interval result_of(const Instruction& step, Position p, const Interval* slots) const {
    const Interval x = slots[step.from[0]];
    const Interval y = slots[step.from[1]];
    const Interval z = slots[step.from[2]];
    p.row = step.first_row + p.row * step.row_step;
    switch (step.action) {
      case Action::number: return Interval::around(step.number);
      case Action::acc:
        return in.outward(Interval::of(acc[(p.batch * output.columns + p.column) * acc_rows + p.row]));
      case Action::input:
        if (experts != nullptr) p.batch = experts[p.column];
        return in.rounded(Interval::around(step.input.get(p)));
      case Action::add: return in.sum(x, y);
      case Action::subtract: return in.sum(x, negated(y));
      case Action::multiply: return in.product(x, y);
      case Action::divide: return in.quotient(x, y);
      case Action::negate: return negated(x);
      case Action::less: return is_below(x, y);
      case Action::greater: return is_below(y, x);
      case Action::less_equal: return is_at_most(x, y);
      case Action::greater_equal: return is_at_most(y, x);
      case Action::equal: return is_equal(x, y);
      case Action::not_equal: return is_equal(is_equal(x, y), Interval::around(0));
      case Action::where: return selected(x, y, z);
      case Action::min: return minimum(x, y);
      case Action::max: return maximum(x, y);
      case Action::exp: return in.rising(x, -infinity(), function_units, [](double at) { return exp(at); });
      case Action::log: return in.rising(x, 0, function_units, [](double at) { return log(at); });
      case Action::sqrt: return in.rising(x, 0, 2, [](double at) { return sqrt(at); });
      case Action::erf: return in.rising(x, -infinity(), function_units, [](double at) { return erf(at); });
      case Action::activate: return activated(in, step.activation, x, y, z);
    }
    return x;
  }

  TSM_FUNCTION u64 operator()(i64 index) const {
    Interval slots[Instruction::slot_count];
    slots[0] = Interval::around(0);
    Interval peak = slots[0];
    u64 open = 0;
    TSM_NO_UNROLL
    for (i64 element = index; element < elements; element += indices()) {
      const Position p = output.position(element);
      TSM_NO_UNROLL
      for (int i = 0; i < instruction_count; ++i)
        slots[instructions[i].to] = result_of(instructions[i], p, slots);
      peak = maximum(peak, magnitude_of(slots[0]));
      const Interval scaled = scale == 1 ? slots[0] : in.product(slots[0], Interval::around(scale));
      expected[element] = scaled.stored_in(output.type);
      open += scaled.is_open(output.type) ? 1 : 0;
    }
    if (peaks != nullptr) peaks[index] = peak.stored_in(ElementType::f32);
    return open;
  }
};

}  // namespace tsm::oracle
