#pragma once

#include "runtime/formats/quantised_matrix.hpp"
#include "tools/operations/gemm/reference/answer.hpp"

namespace tilesmith {

// The buffer of a D that is quantised as tokens.
class TokenFixture {
 public:
  TokenFixture(Oracle& oracle, const TestMatrix& d);

  void add_to(tsm_gemm_args& args) const;
  void reset() const;

  // What is wrong with it, or with the memory around it.
  std::optional<std::string> verify(const Answer& of_d) const;

 private:
  Oracle& oracle_;
  tsm::oracle::View d_;
  QuantisedMatrix matrix_;
  Buffer buffer_;
};

}  // namespace tilesmith
