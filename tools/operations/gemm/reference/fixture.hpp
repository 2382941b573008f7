#pragma once

#include <deque>
#include <set>

#include "generator/config/problem.hpp"
#include "runtime/library/library.hpp"
#include "tools/operations/gemm/reference/answer.hpp"
#include "tools/operations/gemm/reference/expression_fixture.hpp"
#include "tools/operations/gemm/reference/quantised_fixture.hpp"
#include "tools/operations/gemm/reference/routing_fixture.hpp"
#include "tools/operations/gemm/reference/token_fixture.hpp"

namespace tilesmith {

// Small integers make the right answer exact, and have the special values among them if the problem asks;
// normal values bring out lost precision. The rest are those of the problem's fill modes.
enum class Inputs { exact, random, asked };

// A problem's operands on the device, and the right answer. Whatever the call must not read is NaN.
class Fixture {
 public:
  Fixture(Oracle& oracle, Library& library, const Problem& problem, Inputs inputs, u64 seed,
          u64 guard_bytes = default_guard_bytes);

  Fixture(const Fixture&) = delete;
  Fixture& operator=(const Fixture&) = delete;

  const Problem& problem() const { return problem_; }

  // Without a workspace. The other forms have the same product: with strided batches, and also with the
  // sparse operand uncompressed. A quantised problem has no such last form.
  tsm_gemm_args arguments() const;
  tsm_gemm_args strided_arguments() const;
  tsm_gemm_args dense_arguments() const;

  void compress_again(Library& library) const;  // to be timed

  // Poisons the outputs, and puts in D the input that lies there.
  void reset();

  // What is wrong with the outputs, or with the memory around them; nothing if all is right. `tile` is the
  // kernel's.
  std::optional<std::string> verify(Extent tile);

  // Those of an Epilogue's outputs in which the reference admits nearly anything, for most elements.
  const std::set<std::string>& open_outputs() const { return open_outputs_; }

  bool has_unique_answer() const;                           // to the bit
  u64 digest() const { return answers_.front().digest(); }  // of the D that was last verified

 private:
  TestMatrix allocate(const Matrix& matrix, bool transposed = false) const;
  TestMatrix allocate_operand(Side side) const;
  void fill_operand(Library& library, Side side);
  TestMatrix random_vector(const Matrix& vector, VectorUse use, u64 salt);
  void fill(const TestMatrix& matrix, u64 salt, bool is_sparse = false, u64 nth = 0);
  void upload_scalars();
  tsm::oracle::Panels gather(Side side, std::vector<Buffer>& owners);
  tsm::oracle::Reference describe_reference() const;
  void blank_beyond_stairs(double value);
  void compute_reference();
  void evaluate_expression(const Buffer& acc, const Buffer& peaks);
  void expect_amax(const Buffer& peaks);
  void compute_gradient();
  bool has_special_values() const { return inputs_ == Inputs::exact && problem_.special_values; }
  bool has_only_integers() const;

  Oracle& oracle_;
  Problem problem_;
  Inputs inputs_;
  u64 seed_;
  u64 guard_bytes_;
  TestMatrix a_;
  TestMatrix b_;
  TestMatrix c_;
  TestMatrix d_;
  TestMatrix e_;
  TestMatrix amax_;
  TestMatrix gradient_;
  TestMatrix bias_;
  RoutingFixture routing_;
  std::array<TestMatrix, 3> scale_vectors_;  // alpha's, A's and B's
  std::optional<ExpressionFixture> expression_;
  Buffer scalars_;
  std::array<Buffer, 4> pointers_;  // of A, B, C and D
  Buffer compressed_;
  tsm_packed packed_{};
  std::optional<QuantisedFixture> quantised_a_;
  std::optional<QuantisedFixture> quantised_b_;
  std::optional<TokenFixture> tokens_;
  std::deque<Answer> answers_;  // D's is first
  std::set<std::string> open_outputs_;
};

}  // namespace tilesmith
