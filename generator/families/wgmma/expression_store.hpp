// The sizes of a warpgroup's store, where the kernel's epilogue is an expression.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "generator/families/wgmma/interpreter_store.hpp"

namespace tilesmith {

class ExpressionStore {
 public:
  // It takes what it has use for of `room` bytes. If it cannot do with those, it has a fair size.
  ExpressionStore(const ProblemType& type, const Parameters& chosen, const ConsumerSums& sums, int room);

  bool quantises() const { return partners_ != 0; }
  bool has_finishers() const { return interpreter_ && interpreter_->has_finishers(); }
  int staging_bytes() const;
  int pieces() const { return is_fused() && !quantises() ? piece_count(chunk_) : 0; }  // that may be deferred
  int piece_registers() const;
  Box piece() const;  // in D; empty if TMA stores none

  // Its kind, header and arguments, for a template.
  nlohmann::json values(int deferred_pieces) const;

 private:
  bool is_fused() const { return chunk_ != 0; }
  // A gate halves either each piece or, if its sides are whole bands, their number.
  int sides() const { return epilogue_.gating() == Gating::none || pairs_bands_ ? 1 : 2; }
  int piece_count(int chunk) const { return sums_.bands * sums_.columns / chunk / (pairs_bands_ ? 2 : 1); }
  int rows_of_d() const;
  int partners_for_tokens() const;
  int rolled_chunk() const;
  bool suits_tma(int chunk) const;
  int staging_bytes(int chunk, int slots) const;
  void choose_pieces(int room);

  Epilogue epilogue_;
  std::optional<InterpreterStore> interpreter_;  // in its place
  bool pairs_bands_;
  DataType output_;
  ConsumerSums sums_;
  std::vector<int> output_sizes_;  // of an element of each matrix that TMA moves
  std::vector<int> input_sizes_;
  int vector_bytes_ = 0;
  int chunk_ = 0;     // the columns of a piece; 0 if TMA moves none
  int slots_ = 0;     // for pieces of the inputs
  int partners_ = 0;  // teams that share a line of tokens; 0 unless it quantises D
};

// What a template is told of the store of a kernel with the general epilogue.
nlohmann::json general_store_values(int tma_chunk, int deferred_pieces);

}  // namespace tilesmith
