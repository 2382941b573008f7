#pragma once

#include "generator/config/problem.hpp"
#include "tools/operations/gemm/reference/oracle.hpp"
#include "tools/operations/gemm/reference/test_matrix.hpp"

namespace tilesmith {

// What a call must leave in one of its outputs.
class Answer {
 public:
  Answer(Oracle& oracle, const char* name, const TestMatrix& output);

  tsm::oracle::Bounded* expected() const { return expected_.data<tsm::oracle::Bounded>(); }
  i64 rows() const { return output_.view.rows; }
  bool is_of(const TestMatrix& output) const { return &output == &output_; }

  // What is wrong with the output, or with the memory around it. It leaves the output poisoned. Wrong
  // elements are traced to the special values of `special`, unless that is null.
  std::optional<std::string> verify(const char* inputs, Extent tile, const Problem* special);

  // The same for an output that may hold anything.
  std::optional<std::string> verify_as_scratch();

  u64 digest() const;  // of what was last verified

 private:
  u64 count_wrong();
  std::optional<std::string> stray_writes() const;

  Oracle& oracle_;
  std::string name_;
  const TestMatrix& output_;
  i64 count_;
  Buffer expected_;
  Buffer got_;
};

}  // namespace tilesmith
