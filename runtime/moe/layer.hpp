// A layer of experts: a sort, two routed products and a weighted sum.
#pragma once

#include <tilesmith/moe.h>

#include "runtime/gemm/grouped_gemm.hpp"

namespace tilesmith {

class MoeLayer {
 public:
  // Throws as GemmCall's does. The table has the epilogues that the layer may name.
  MoeLayer(const tsm_moe_args* given, const Table& table, const LibraryFor& library_for);

  u64 workspace_size() const { return used_ + workspace_alignment; }
  std::array<const GemmCall*, 2> products() const { return {&up_->call, &down_->call}; }

  void enqueue(Stream stream) const;

 private:
  struct Product {
    GemmCall call;
    Library* library;
  };

  Matrix chosen_tokens() const;  // x, with a column for each choice
  u64 take(i64 bytes);           // of the workspace
  Matrix take_columns(i64 rows);
  tsm_gemm_args arguments_for(const tsm_experts& experts, const Matrix& input, const Matrix& output);
  void give_scratch(Product& product, u64 start);
  void require_memory() const;

  void sort(Stream stream) const;
  void mix(Stream stream) const;

  tsm_moe_args args_;
  i64 choices_;
  u64 start_;  // of the workspace, aligned
  u64 used_ = 0;
  u64 ends_ = 0;
  u64 tokens_ = 0;   // of each column
  u64 columns_ = 0;  // of each choice
  Matrix x_;
  Matrix y_;
  std::optional<Product> up_;
  std::optional<Product> down_;
};

}  // namespace tilesmith
