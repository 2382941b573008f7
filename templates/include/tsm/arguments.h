// What the runtime passes to kernels. Stored libraries were compiled against these layouts, so changing one
// takes a new version of the library format.
#pragma once

#include "tsm/activation_types.h"
#include "tsm/formats/dense.h"
#include "tsm/formats/packed.h"
#include "tsm/formats/quantised.h"
#include "tsm/formats/sparse24.h"
#include "tsm/numbers.h"
#include "tsm/schedules/plan.h"

namespace tsm {

// It has the values of tsm_axis.
enum class Axis : int { m = 0, n = 1 };

// An opaque TMA descriptor.
struct alignas(64) TensorMap {
  u64 words[16];
};

// How long L2 should keep what a copy touches. The values are the hardware's policy words.
enum class CacheHint : u64 { normal = 0x1000000000000000, evict_first = 0x12F0000000000000 };

struct TiledOperand {
  TensorMap map;   // dimensions: contiguous, strided, batch
  int batch_step;  // 0 when one matrix serves every batch
  bool conjugated;
  bool is_in_halves;  // as operands/halves_tma.h has them
};

struct Indices {
  Global<Untyped> data;
  bool is_wide;  // they have 64 bits, and not 32

  TSM_FUNCTION explicit operator bool() const { return static_cast<bool>(data); }
};

// Which of a matrix's `stored` rows an operand is made of. One that it lacks reads as zeros.
struct GatheredRows {
  Indices sources;  // null if they are all its rows, in order
  int stored;
};

// Whether a wgmma kernel's producers can gather B as fast as its consumers take it. TMA would round tf32.
TSM_FUNCTION constexpr bool can_gather(int tile_n, int element_bytes, int sharers) {
  return tile_n <= 32 && element_bytes <= 2 && sharers == 1;
}

// A dense operand whose elements may be of another type than they are multiplied in.
struct StoredOperand {
  DenseOperand elements;
  ElementType type;
  bool is_converted;
  Global<f32> scale;  // applied before they are converted, unless null
  Global<u32> order;  // the k that is converted for each position of the product's K, unless null
  GatheredRows rows;
};

// A or B, in whichever form the kernel takes it.
union Operand {
  DenseOperand dense;
  StoredOperand stored;
  Sparse24Operand sparse;
  BitmapOperand bitmap;
  QuantisedOperand quantised;
  TiledOperand tiled;
};

struct EpilogueVector {
  Global<Untyped> data;  // null when unused
  Elements batch_stride;
  ElementType type;
  Axis axis;
};

// Alpha or beta.
struct Factor {
  c64 value;
  Global<Untyped> on_device;  // if not null, it stands in for `value`
};

// tilesmith.h gives the formula. What is null is left out of it.
struct Epilogue {
  i64 m;
  i64 n;
  OutputMatrix c;
  OutputMatrix d;
  OutputMatrix e;
  EpilogueVector bias;
  EpilogueVector scale_vectors[3];  // of f32: the alpha vector, and A's and B's scales if they are vectors
  Factor alpha;
  Factor beta;
  Global<f32> scale_a;
  Global<f32> scale_b;
  Global<f32> scale_c;
  Global<f32> scale_d;
  Global<u32> amax;  // the bits of an f32, which order as the magnitudes do
  ElementType e_type;
  Activation activation;
  f64 p0;
  f64 p1;
};

// Sums over a part of K, columns padded to whole runs. Split K has a whole D for each split; stream-K has a
// cluster tile for each unit.
struct PartialSums {
  Global<Untyped> data;
  Elements column_stride;
  Elements batch_stride;
  Elements slot_stride;
  int tile_m;  // 0 for split K
  int tile_n;
};

// The epilogue moves this many consecutive elements of a column at a time.
constexpr int run_length = 4;

// The short ways out for D = alpha * sums. An expression takes the way by TMA too.
struct PlainOutput {
  TensorMap map;
  i64 m_limit;  // tiles that end at or before this row of D may leave in aligned pieces; 0 when none may
  CacheHint hint;
  bool applies;
  bool adds_bias;  // D also has a bias, so only the way by TMA applies
};

// How a wgmma kernel fetches one operand.
struct Traffic {
  CacheHint hint;
  int sharers;       // a power of two of clusters need the same k-blocks, and take turns at prefetching them
  bool is_constant;  // it may be fetched before wait_for_previous_kernel
};

struct ProductShape {
  i64 m;
  i64 n;
  i64 k;

  TSM_FUNCTION i64 along(Axis axis) const { return axis == Axis::m ? m : n; }
};

constexpr int most_experts = 1024;

// The batches of a routed product are experts, and each has its own columns of one B and one D.
struct Routing {
  Indices ends;  // null unless it is routed
  int experts;

  // Of the call, of which this product may be a part.
  int first_expert;
  int first_column;

  bool is_constant;  // `ends` may be read before wait_for_previous_kernel

  // B, for a wgmma kernel that gathers it.
  GatheredRows gathered;
  Global<Untyped> b;
  Elements row_stride;
};

// TMA clips a store only at its tensor's edge. So a routed output is described as a stack of windows of so
// many columns, of which the n-th ends at column n.
constexpr int window_columns = 256;

// Left is A and right is B, unless the kernel swaps them.
struct Product {
  Operand left;
  Operand right;
  PlainOutput plain;
  // What the first loads need shares a cache line.
  Traffic left_traffic;
  Traffic right_traffic;
  Schedule schedule;
  ProductShape shape;
  int early_k_blocks;  // are brought to L2 before wait_for_previous_kernel
  Epilogue epilogue;
  PartialSums partials;
  Routing routing;
};

// A GEMM kernel's one parameter. Grouped kernels hold as many products as fit the 32 KB of a launch, or
// HIP's 4 KB.
constexpr int most_groups = 24;
constexpr int most_hip_groups = 3;

template <int Capacity, class Item = Product>
struct Products {
  static constexpr int capacity = Capacity;

  int count;
  Item items[Capacity];
};
static_assert(sizeof(Products<most_groups>) <= 32764 && sizeof(Products<most_hip_groups>) <= 4096 - 256);

// A copy of an operand to where TMA can read it. A "row" is a line of the copy, and K runs along it.
struct Realignment {
  static constexpr int piece_bytes = 16;       // that one thread moves
  static constexpr int gathered_pieces = 128;  // that a warp of gather_rows does

  StoredOperand from;
  DenseOperand to;
  i64 inner;
  i64 outer;
  u32 abreast;  // lines that a transposing copy takes side by side; else 1
  u32 pieces;   // 0 if the operand stays where it is
};

// For each batch and row of a matrix, the sum along that row.
struct RowSums {
  static constexpr int block_rows = 16;

  StoredOperand matrix;
  i64 rows;
  i64 length;
  i64 batches;
  EpilogueVector sums;
};

// The uncompressed side of a conversion: a dense matrix, or Tensile's 2:4 values with their metadata.
struct SparseSource {
  DenseOperand elements;
  DenseOperand metadata;  // bytes, each for 8 logical k; null for a dense matrix
  i64 rows;
  LogicalK k;
  i64 batches;
};

}  // namespace tsm
