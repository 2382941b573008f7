#pragma once

#include <tilesmith/level3.h>

#include "generator/config/routine_problem.hpp"
#include "tools/operations/gemm/reference/answer.hpp"

namespace tilesmith {

// A routine's matrices on the device, and the right answer, from dense matrices that are written out in full.
// Whatever the call must not read is NaN. A solution is multiplied back.
class RoutineFixture {
 public:
  enum class Values {
    exact,   // small integers; for trsm, as `gentle`
    random,  // normal ones. The triangle of trsm is ill-conditioned
    gentle   // the same, but a triangle is near a diagonal of ones, so that it can be applied again and again
  };

  RoutineFixture(Oracle& oracle, const RoutineProblem& problem, Values values, u64 seed,
                 u64 guard_bytes = default_guard_bytes);

  tsm_level3_args arguments() const;  // without a workspace

  const TestMatrix& a() const { return a_; }
  const TestMatrix& b() const { return b_; }
  const TestMatrix& c() const { return c_; }

  // Puts in C what it holds before the call.
  void reset();

  // What is wrong with C, or with the memory around it; nothing if all is right.
  std::optional<std::string> verify();

 private:
  struct Factors {
    TestMatrix left;
    TestMatrix right;  // its rows are the product's columns
  };

  TestMatrix allocate(const MatrixView& view) const;
  void fill(const TestMatrix& matrix, u64 salt) const;
  void fill_inputs();
  bool is_in_place() const { return is_triangular(problem_.routine) && problem_.in_place; }
  const TestMatrix& placed_b() const { return is_in_place() ? c_ : b_; }
  bool scales() const { return rounded(problem_.alpha, problem_.alpha_imag) != tsm::c64{}; }
  Pattern triangle_of_op_a() const;
  Pattern written() const;
  tsm::oracle::Diagonal diagonal() const;
  tsm::c64 rounded(double re, double im) const;

  Factors allocate_factors(i64 k) const;
  Factors factors_of_update() const;
  Factors factors_with(const TestMatrix& other) const;
  void expect(const Factors& factors, tsm::c64 alpha, tsm::c64 beta, const TestMatrix& added,
              const Answer& answer) const;

  Oracle& oracle_;
  RoutineProblem problem_;
  RoutineRequest request_;
  Values values_;
  u64 seed_;
  u64 guard_bytes_;
  TestMatrix a_;
  TestMatrix b_;
  TestMatrix c_;
  TestMatrix before_;
  Buffer scalars_;
  std::array<Buffer, 3> pointers_;
};

}  // namespace tilesmith
