// What a call passes to its epilogue's expression.
#pragma once

#include "runtime/library/table.hpp"
#include "runtime/model/matrix.hpp"

#include <tilesmith/tilesmith.h>

namespace tilesmith {

// A vector is one column for each batch, and a scalar one element.
struct EpilogueOperand {
  Matrix matrix;
  double value = 0;  // of a scalar whose matrix is null
};

// All of these throw TSM_INVALID_ARGUMENT.

// The expression that args.epilogue names or is, with the types of the call's operands.
Epilogue custom_epilogue(const tsm_gemm_args& args, const Table& table, DataType output,
                         const std::string& scales);

// In the order of the definition's outputs and inputs. D's is left empty.
std::vector<EpilogueOperand> custom_operands(const tsm_gemm_args& args, const Epilogue& epilogue);

// For tsm_epilogue_definition.
const std::string& epilogue_definition(const Table& table, const char* name);

// For tsm_gemm_epilogue_rows.
i64 epilogue_rows(const tsm_gemm_args& args, const Table& table, const char* name);

}  // namespace tilesmith
