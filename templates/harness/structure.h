// Matrices of which only a part is stored, read or written.
#pragma once

#include "bounded.h"

namespace tsm::oracle {

// Whether the pattern has the element. A row of B is a column of the product.
TSM_FUNCTION bool is_in(Pattern pattern, Position p) {
  switch (pattern) {
    case Pattern::whole: break;
    case Pattern::lower_d: return p.row >= p.column;
    case Pattern::upper_d: return p.row <= p.column;
    case Pattern::rising_a:
    case Pattern::rising_b: return p.column / stair_step <= p.row / stair_step;
    case Pattern::falling_a:
    case Pattern::falling_b: return p.column / stair_step >= p.row / stair_step;
  }
  return true;
}

// What a routine takes for granted of a diagonal.
enum class Diagonal : int { stored, real, unit };

// Overwrites all that a call must not read.
struct Blank {
  View matrix;
  Pattern kept;
  Diagonal diagonal;
  double value;

  TSM_FUNCTION u64 operator()(i64 index) const {
    const Position p = matrix.position(index);
    for (int part = 0; part < parts_of(matrix.type); ++part) {
      const bool is_implied = diagonal == Diagonal::unit || (diagonal == Diagonal::real && part == 1);
      if (!is_in(kept, p) || (p.row == p.column && is_implied)) matrix.set(p, value, part);
    }
    return 0;
  }
};

// Outside a triangle, a result must hold what it held before.
struct ExpectUntouched {
  View before;  // with null data for poison
  Pattern written;
  Diagonal diagonal;
  Bounded* expected;

  TSM_FUNCTION u64 operator()(i64 index) const {
    const Position p = before.position(index);
    const int parts = parts_of(before.type);
    for (int part = 0; part < parts && !is_in(written, p); ++part)
      expected[index * parts + part] = {before.data != nullptr ? before.get(p, part) : not_a_number(), 0};
    if (p.row == p.column && diagonal == Diagonal::real && parts == 2) expected[index * 2 + 1] = {0, 0};
    return 0;
  }
};

// Makes a triangle of normal values one with which solutions stay in range: it scales all values, and moves
// those on the diagonal by 1 away from 0.
struct Condition {
  View matrix;
  double factor;

  TSM_FUNCTION u64 operator()(i64 index) const {
    const Position p = matrix.position(index);
    for (int part = 0; part < parts_of(matrix.type); ++part) {
      const double value = matrix.get(p, part) * factor;
      matrix.set(p, p.row != p.column || part == 1 ? value : value < 0 ? value - 1 : value + 1, part);
    }
    return 0;
  }
};

// Writes out in full, and times a factor, the matrix that a routine's argument stands for.
struct SpellOut {
  enum class Rest : int { zeros, mirrored, conjugated };

  View from;
  View to;
  c64 factor;
  bool conjugates;
  Pattern stored = Pattern::whole;
  Rest rest = Rest::zeros;
  Diagonal diagonal = Diagonal::stored;

  TSM_FUNCTION u64 operator()(i64 index) const {
    const Position p = to.position(index);
    const bool is_stored = is_in(stored, p);
    const Position source = is_stored ? p : Position{p.batch, p.column, p.row};
    c64 value = is_stored || rest != Rest::zeros ? c64{from.get(source, 0), from.get(source, 1)} : c64{};
    if (p.row == p.column && diagonal != Diagonal::stored)
      value = {diagonal == Diagonal::unit ? 1 : value.re, 0};
    if (conjugates != (!is_stored && rest == Rest::conjugated)) value.im = -value.im;
    value = factor.im == 0 ? value * factor.re : factor * value;
    for (int part = 0; part < parts_of(to.type); ++part) to.set(p, part == 0 ? value.re : value.im, part);
    return 0;
  }
};

}  // namespace tsm::oracle
