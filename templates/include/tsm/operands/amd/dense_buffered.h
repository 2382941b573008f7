// A dense operand that buffer loads bring to a stage. The runtime aligns the types of under 4 bytes.
//
// Every operand of AMD's main loop has the public members of BufferCopies, and this constructor.
#pragma once

#include "tsm/operands/amd/buffer_copies.h"
#include "tsm/operands/dense_source.h"

namespace tsm {

template <class Stage>
class DensePieces {
  using T = typename Stage::Element;
  static constexpr int depth = Stage::Tile::depth;
  static constexpr int size = Stage::size;

 public:
  static constexpr int bytes = Stage::bytes;
  using Unit = Choose<(size < 4), u8, u32>;

  TSM_FUNCTION DensePieces(const Operand& operand, const ProductShape& shape, const Work& work)
      : source_(operand, shape, work), first_(source_.window(LogicalK{0})), k_(shape.k) {
    first_.corner = wave_uniform(first_.corner);
  }

  TSM_FUNCTION Global<Untyped> start(int k_block) const {
    return first_.corner.template as<Untyped>() + stride_to(k_block) * k_block;
  }
  TSM_FUNCTION Bytes stride_to(int /*k_block*/) const {
    return {(Stage::k_major ? 1 : first_.line_stride.value) * depth * size};
  }
  static TSM_FUNCTION u32 twist(int /*k_block*/) { return 0; }

  TSM_FUNCTION Piece whole_piece(u32 place, int width) const { return piece_within(place, width, depth); }
  TSM_FUNCTION Piece piece(u32 place, int width, int k_block) const {
    return piece_within(place, width, static_cast<int>(lesser<i64>(k_ - i64{depth} * k_block, depth)));
  }

  TSM_FUNCTION bool is_in_reach() const {
    const int lines = Stage::k_major ? source_.rows() : depth;
    return first_.line_stride.value * size * (lines - 1) + 2 * bytes < Buffer::nowhere;
  }

  // A piece across the last row feeds only sums that are never stored, so it may be read whole unless it
  // would pass the operand's end. Later lines must lie between.
  TSM_FUNCTION bool allows_whole_pieces(int end_k_block, int width) const {
    return Stage::k_major || (k_ - i64{depth} * end_k_block) * first_.line_stride.value * size >= width;
  }

 private:
  TSM_FUNCTION Piece piece_within(u32 place, int width, int k_inside) const {
    const LinePlace at = Stage::lines().place(place);
    const u32 line = Stage::k_major ? Stage::row_in(at.line) : at.line;
    const u32 lines = Stage::k_major ? greater(source_.rows(), 0) : k_inside;
    const int length = (Stage::k_major ? k_inside : source_.rows()) * size;
    return {first_.line_stride.value * size * line + at.along,
            line < lines ? lesser(greater(length - static_cast<int>(at.along), 0), width) : 0};
  }

  using Source = DenseSource<typename Stage::Tile, Stage::axis, T, Stage::k_major>;
  Source source_;
  typename Source::Window first_;
  i64 k_;
};

template <class Stage, int Width, bool IsDirect>
struct DenseByBufferLoads : BufferCopies<DensePieces<Stage>, Stage::Block::threads, Width, IsDirect> {
  TSM_FUNCTION DenseByBufferLoads(const Operand& operand, const ProductShape& shape, const Work& work)
      : DenseByBufferLoads::BufferCopies({operand, shape, work}) {}
};

}  // namespace tsm
