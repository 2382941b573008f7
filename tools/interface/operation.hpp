// An operation is a kind of problem with its own configs, results and peers, such as GEMM. The commands know
// operations only by these four interfaces.
#pragma once

#include <span>

namespace tilesmith {

class Checker;
class Tuner;
class ResultFormat;
class Benchmarker;

struct Operation {
  const char* name;
  const Checker& checker;
  const Benchmarker& benchmarker;
  // Null for an operation that is made of another's problems, and is tuned as those.
  const Tuner* tuner = nullptr;
  const ResultFormat* results = nullptr;
};

// The table of tools/operations/table.cpp.
std::span<const Operation> operations();
std::span<const Operation> tuned_operations();  // the first of them, which have results

// The last operation that claims something; or the first, which takes what no other does.
template <class Claims>
const Operation& operation_that(Claims claims) {
  const Operation* found = &operations().front();
  for (const Operation& operation : operations()) found = claims(operation) ? &operation : found;
  return *found;
}

}  // namespace tilesmith
