// What the runtime passes to kernels. Stored libraries were compiled against these layouts, so a struct
// that is a kernel parameter may only grow at its end, and one nested in another may not change.
#pragma once

#include "tsm/layouts.h"

namespace tsm {

// These three enumerations have the values of their twins in tilesmith.h.
enum class ElementType : int { f16 = 1, bf16 = 2, f32 = 3 };
enum class Axis : int { m = 0, n = 1 };
enum class Activation : int {
  none,
  abs,
  relu,
  leaky_relu,
  clipped_relu,
  sigmoid,
  silu,
  gelu,
  scaled_gelu,
  tanh
};

// An opaque TMA descriptor.
struct alignas(64) TensorMap {
  u64 words[16];
};

// How long L2 should keep what a copy touches. The values are the hardware's policy words.
enum class CacheHint : u64 { normal = 0x1000000000000000, evict_first = 0x12F0000000000000 };

struct TiledOperand {
  TensorMap map;   // dimensions: contiguous, strided, batch
  int batch_step;  // 0 when one matrix serves every batch
  CacheHint hint;
};

// The work of a launch, in units of one cluster tile over one split of K.
struct Schedule {
  i64 k;
  int units;
  int tiles_m;
  int tiles_n;
  int band;    // tiles are visited in bands this many wide along N, for reuse in L2
  int slices;  // of DepthU each
  int splits;  // at most `slices`
};

struct EpilogueVector {
  Global<Untyped> data;  // null when unused
  Elements batch_stride;
  ElementType type;
  Axis axis;
};

// D = activation(alpha * alpha_vector * sum + beta * C + bias)
struct Epilogue {
  i64 m;
  i64 n;
  OutputMatrix c;
  OutputMatrix d;
  EpilogueVector bias;
  EpilogueVector alpha_vector;
  float alpha;
  float beta;
  Activation activation;
  float p0;
  float p1;
};

// Split-K scratch: one f32 matrix per split, columns padded to whole runs.
struct PartialSums {
  OutputMatrix first;  // null when K is not split
  Elements split_stride;
  int splits;
};

// The epilogue moves this many consecutive elements of a column at a time.
constexpr int run_length = 4;

struct BulkOutput {
  TensorMap map;
  i64 m_limit;  // tiles that end at or before this row of D may use `map`; 0 when none may
  CacheHint hint;
};

// A copy of an operand to where TMA can read it, seen as a column-major matrix whatever its transpose.
struct Realignment {
  static constexpr int piece = 8;  // elements that one thread moves

  OutputMatrix from;
  OutputMatrix to;
  i64 inner;
  i64 outer;
  u32 pieces;  // 0 if the operand stays where it is
};

// The uncompressed side of a 2:4 conversion: a dense matrix, or Tensile's kept values with their metadata.
struct Sparse24Source {
  DenseOperand elements;
  DenseOperand metadata;  // bytes, each for 8 logical k; null for a dense matrix
  i64 rows;
  LogicalK k;
  i64 batches;
};

}  // namespace tsm
