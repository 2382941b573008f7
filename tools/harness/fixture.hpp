#pragma once

#include "generator/config/problem.hpp"
#include "runtime/core/library.hpp"
#include "tools/harness/oracle.hpp"

namespace tilesmith {

// Small integers make the right answer exact; normal values bring out lost precision.
enum class Inputs { exact, random };

constexpr u64 default_guard_bytes = 64 << 10;

// A problem's operands on the device, and the right answer. Whatever the call must not read is NaN.
class Fixture {
 public:
  Fixture(Oracle& oracle, Library& library, const Problem& problem, Inputs inputs, u64 seed,
          u64 guard_bytes = default_guard_bytes);

  const Problem& problem() const { return problem_; }

  // Without a workspace. The dense form has the same product, with the 2:4 operand uncompressed.
  tsm_gemm_args arguments() const;
  tsm_gemm_args dense_arguments() const;

  // Poisons D, or puts C there if the two are one.
  void reset();

  // What is wrong with D, or with the memory around it; nothing if all is right. `tile` is the kernel's.
  std::optional<std::string> verify(Extent tile);

  bool has_unique_answer() const;  // to the bit
  u64 digest();                    // of the D that was last verified

  // Bytes outside the buffer, in its guard zones, that are no longer poison.
  u64 damage_around(const Buffer& buffer);

 private:
  struct Operand {
    Buffer buffer;
    tsm::oracle::View view{};
    i64 batches = 0;  // distinct ones
  };

  Operand allocate(const Matrix& matrix, bool transposed) const;
  Operand allocate_vector(const Matrix& vector, VectorUse use, u64 salt);
  void fill(const Operand& operand, u64 salt, bool is_sparse = false);
  Buffer gather(const Operand& operand);
  void compress(Library& library);
  void compute_reference();
  i64 outputs() const { return problem_.shape.m * problem_.shape.n * problem_.shape.batch; }
  bool has_integer_scalars() const;

  Oracle& oracle_;
  Problem problem_;
  Inputs inputs_;
  u64 seed_;
  u64 guard_bytes_;
  Operand a_;
  Operand b_;
  Operand c_;
  Operand d_;
  Operand bias_;
  Operand alpha_vector_;
  Buffer compressed_;
  Buffer expected_;
  Buffer got_;
};

}  // namespace tilesmith
