#pragma once

#include "runtime/python/native/binding.hpp"

namespace tilesmith::python {

// It owns what its fields point to in host memory, and so do its copies.
struct GemmArguments : tsm_gemm_args {
  GemmArguments() : tsm_gemm_args(TSM_GEMM_ARGS_INIT) {}

  // Valid while this is unchanged.
  tsm_gemm_args plain() const {
    tsm_gemm_args args = *this;
    args.epilogue_operands = operands.data();
    args.epilogue_operand_count = std::ssize(operands);
    return args;
  }

  const char* keep(std::string text) {
    return texts.emplace_back(std::make_shared<const std::string>(std::move(text)))->c_str();
  }

  std::vector<tsm_epilogue_operand> operands;
  std::vector<std::shared_ptr<const std::string>> texts;
};

std::vector<tsm_gemm_args> plain_groups(const std::vector<GemmArguments>& groups);

// The fields of tsm_packed.
using PackedFields = std::tuple<i64, i64, i64, i64, i64, tsm_type, int>;
tsm_packed packed_from(const PackedFields& fields);

// Those of tsm_quantized, the batch first.
using QuantisedFields = std::tuple<i64, i64, i64, i64, i64, tsm_codes, tsm_scale_type, bool, bool, float>;
tsm_quantized quantised_from(const QuantisedFields& fields);

}  // namespace tilesmith::python
