// The copies of a compressed operand: those of its values, and then those of its metadata, which follow them
// in the stage.
#pragma once

#include "tsm/operands/amd/buffer_copies.h"

namespace tsm {

template <class Values, class Metadata, int MetadataStart>
class WithMetadata {
 public:
  static constexpr int copies = Values::copies + Metadata::copies;
  static constexpr bool is_direct = Values::is_direct;
  static constexpr int least_pending = Values::least_pending + Metadata::least_pending;

  TSM_FUNCTION WithMetadata(const Operand& operand, const ProductShape& /*shape*/, const Work& work)
      : values_({operand, work}), metadata_({operand, work}) {}

  TSM_FUNCTION bool streams(int end_k_block) const { return values_.streams(end_k_block); }

  TSM_FUNCTION void seek(int k_block) {
    values_.seek(k_block);
    metadata_.seek(k_block);
  }
  TSM_FUNCTION void step(KBlock k_block) {
    values_.step(k_block);
    metadata_.step(k_block);
  }

  TSM_FUNCTION void start(int copy, Shared<Untyped> stage, KBlock k_block) {
    if (copy < Values::copies) return values_.start(copy, stage, k_block);
    metadata_.start(copy - Values::copies, stage + Bytes{MetadataStart}, k_block);
  }
  TSM_FUNCTION void land(int copy, Shared<Untyped> stage) const {
    if (copy < Values::copies) return values_.land(copy, stage);
    metadata_.land(copy - Values::copies, stage + Bytes{MetadataStart});
  }
  template <int Pending>
  static TSM_FUNCTION void wait() {
    Values::template wait<Pending>();
  }

  TSM_FUNCTION void start_edge(Shared<Untyped> stage, int k_block) {
    values_.start_edge(stage, k_block);
    metadata_.start_edge(stage + Bytes{MetadataStart}, k_block);
  }
  TSM_FUNCTION void land_edge(Shared<Untyped> stage, int k_block) const {
    values_.land_edge(stage, k_block);
    metadata_.land_edge(stage + Bytes{MetadataStart}, k_block);
  }

 private:
  Values values_;
  Metadata metadata_;
};

// The bytes of one load of metadata: as few as let each thread make only one.
TSM_FUNCTION constexpr int metadata_width(int bytes, int threads, int most) {
  return bytes / threads <= 4 ? 4 : lesser(bytes / threads <= 8 ? 8 : 16, most);
}

}  // namespace tsm
