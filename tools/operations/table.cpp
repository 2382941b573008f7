#include <algorithm>
#include <array>

#include "tools/operations/contraction/operation.hpp"
#include "tools/operations/csr/operation.hpp"
#include "tools/operations/gemm/operation.hpp"
#include "tools/operations/level3/operation.hpp"

namespace tilesmith {

std::span<const Operation> operations() {
  static const std::array table{
      gemm_operation(),
      csr_operation(),
      level3_operation(),
      contraction_operation(),
  };
  return table;
}

std::span<const Operation> tuned_operations() {
  return {operations().begin(), std::ranges::find(operations(), nullptr, &Operation::results)};
}

}  // namespace tilesmith
