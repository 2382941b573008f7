// The sizes that follow from a bitmap kernel's parameters, and the values of its template.
#pragma once

#include "generator/families/mma/mma_geometry.hpp"
#include "generator/families/wgmma/wgmma_geometry.hpp"

namespace tilesmith {

// On Hopper.
struct BitmapGeometry {
  BitmapGeometry(const ProblemType& type, const Parameters& chosen, const Target& target);

  int packets() const { return rows / tsm::bitmap::packet_side; }  // of a stage
  int bands() const { return rows / tsm::bitmap::band_rows; }
  int consumers() const { return std::min(4, bands() * local_splits); }
  int teams() const { return consumers() / local_splits; }
  int own_bands() const { return bands() / teams(); }
  bool uses_wgmma() const { return own_bands() == 1 || right.rows > 16; }
  int threads() const { return 128 * (1 + consumers()); }
  bool is_wide() const { return right.rows > 64; }  // two warpgroups then fill a multiprocessor

  // How a cluster adds its sums: a pair of wide tiles trades bands, and others send all of theirs.
  bool is_paired() const { return cluster_splits == 2 && is_wide(); }
  bool sends_sums() const { return cluster_splits > 1 && !is_paired(); }

  // Columns that leave at a time: by TMA (0 if they never do), and by runs.
  int tma_chunk() const;
  int run_chunk() const;
  int staging_bytes() const;  // of one team
  int staging_teams() const { return is_paired() ? 1 : teams(); }

  int stage_bytes(int packet_bytes) const { return right.bytes() + packets() * packet_bytes; }
  int partners_bytes() const { return (local_splits - 1) * rows * right.rows * 4; }
  int least_room() const;
  int room_bytes() const;  // for the stages
  int partners_offset() const { return room_bytes() + staging_teams() * staging_bytes(); }
  int barriers_offset() const { return partners_offset() + partners_bytes(); }
  int shared_bytes() const;

  bool fits() const { return room_bytes() >= least_room(); }
  int sparse_stages() const;  // that the room holds of a matrix with 90 % zeros

  std::string values(const std::string& name) const;

  const Target& target;
  ProblemType type;
  int rows;
  int stages;
  int local_splits;
  int cluster_splits;
  int most_shared_bytes;
  OperandTile right;
  bool is_general;                       // or else its epilogue is an expression
  std::optional<ExpressionStore> store;  // for that, unless its blocks send their sums
};

// On the other targets. It takes its instruction and its k-blocks of B from the mma family.
class PortableBitmap {
 public:
  PortableBitmap(const ProblemType& type, const Parameters& chosen, const Target& target);

  int threads() const { return tsm::bitmap::packet_side / 16 * target_.wave_size; }
  int stage_bytes() const;
  std::string values(const std::string& name) const;

 private:
  const Target& target_;
  MatrixInstruction instruction_;
  MmaOperand right_;
  DataType output_;
  int stages_;
};

}  // namespace tilesmith
