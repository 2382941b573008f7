// One thread's copies from global memory to a stage, by buffer loads. Each has `Width` bytes, and passes
// through registers unless it `IsDirect`.
//
// The threads cover the stage in order, so their writes meet no bank twice, and each fetches whatever belongs
// in its place. Those offsets are worked out once a tile. From then on only the buffer's base moves.
#pragma once

#include "tsm/operands/amd/staged.h"
#include "tsm/operands/partial_load.h"

namespace tsm {

// What belongs in a place of the stage: where it lies from its k-block's start, and how many of its bytes lie
// inside the operand.
struct Piece {
  i64 offset;
  int bytes;
};

struct Verbatim {
  static TSM_FUNCTION u32 staged(u32 word) { return word; }
};

// `Source` has `bytes`, start(k_block), stride_to(k_block) from the one before, twist(k_block), which flips
// bits of the offsets, piece(place, width, k_block), whole_piece(place, width) for a k-block of the whole
// depth, and is_in_reach() of a buffer. `Recoding` changes each word as it passes the registers.
template <class Source, int Threads, int Width, bool IsDirect, class Recoding = Verbatim>
class BufferCopies {
  using Data = Pack<u32, Width / 4>;
  static_assert(Source::bytes % (IsDirect ? wave_size * Width : Width) == 0);

 public:
  static constexpr int copies = ceil_div(Source::bytes, Threads* Width);
  static constexpr bool is_direct = IsDirect;
  static constexpr int least_pending = IsDirect ? Source::bytes / (Threads * Width) : 0;

  TSM_FUNCTION explicit BufferCopies(const Source& source)
      : source_(source),
        first_place_(thread_index() * Width),
        wave_place_(IsDirect ? warp_uniform(static_cast<int>(first_place_)) : 0) {
    TSM_UNROLL
    for (int copy = 0; copy < copies; ++copy) {
      const Piece piece = source.whole_piece(place(first_place_, copy), Width);
      offsets_[copy] = piece.bytes > 0 ? static_cast<u32>(piece.offset) : Buffer::nowhere;
    }
  }

  TSM_FUNCTION bool streams(int end_k_block) const {
    return source_.is_in_reach() && source_.allows_whole_pieces(end_k_block, Width);
  }

  // step() turns to the k-block after the last one, whose copies may then start.
  TSM_FUNCTION void seek(int last_k_block) { buffer_ = {source_.start(last_k_block), false}; }
  TSM_FUNCTION void step(KBlock k_block) {
    buffer_.move(source_.stride_to(k_block.number), k_block.is_needed);
  }

  TSM_FUNCTION void start(int copy, Shared<Untyped> stage, KBlock k_block) {
    const u32 offset = offsets_[copy] ^ source_.twist(k_block.number);
    if constexpr (!IsDirect) {
      data_[copy] = buffer_.load<Width>(offset);
    } else if (allows_equal_stores || !is_surplus(copy)) {
      buffer_.load_direct<Width>(stage + Bytes{place(wave_place_, copy)}, offset);
    }
  }

  TSM_FUNCTION void land(int copy, Shared<Untyped> stage) const {
    if (allows_equal_stores || !is_surplus(copy)) store(target(stage, copy), staged(data_[copy]));
  }

  template <int Pending>
  static TSM_FUNCTION void wait() {
    if constexpr (IsDirect) wait_for_direct_loads<Pending>();
  }

  // Any k-block, at any edge of the operand, through the registers. What lies outside arrives as zeros.
  TSM_FUNCTION void start_edge(Shared<Untyped> /*stage*/, int k_block) {
    const Buffer buffer(source_.start(k_block), source_.is_in_reach());
    needs_mending_ = !source_.is_in_reach();
    TSM_UNROLL
    for (int copy = 0; copy < copies; ++copy) {
      const int bytes = source_.piece(place(first_place_, copy), Width, k_block).bytes;
      data_[copy] =
          buffer.load<Width>(bytes == Width ? offsets_[copy] ^ source_.twist(k_block) : Buffer::nowhere);
      needs_mending_ |= bytes % Width != 0;
    }
  }

  TSM_FUNCTION void land_edge(Shared<Untyped> stage, int k_block) const {
    TSM_UNROLL
    for (int copy = 0; copy < copies; ++copy) {
      if (!is_surplus(copy)) store(target(stage, copy), staged(data_[copy]));
    }
    if (needs_mending_) mend(stage, k_block);
  }

 private:
  // Threads that are left over in the last pass repeat the first copies, which spares the main loop a branch.
  TSM_FUNCTION bool is_surplus(int copy) const {
    return (copy + 1) * Threads * Width > Source::bytes &&
           first_place_ + copy * Threads * Width >= Source::bytes;
  }
  static TSM_FUNCTION u32 place(u32 first, int copy) {
    const u32 own = first + copy * Threads * Width;
    return (copy + 1) * Threads * Width > Source::bytes ? own % Source::bytes : own;
  }
  TSM_FUNCTION Shared<Data> target(Shared<Untyped> stage, int copy) const {
    return (stage + Bytes{place(first_place_, copy)}).template as<Data>();
  }

  static TSM_FUNCTION Data staged(Data data) {
    TSM_UNROLL
    for (int i = 0; i < Width / 4; ++i) data[i] = Recoding::staged(data[i]);
    return data;
  }

  // The pieces that a buffer load cannot bring.
  TSM_FUNCTION void mend(Shared<Untyped> stage, int k_block) const {
    TSM_NO_UNROLL
    for (u32 at = first_place_; at < Source::bytes; at += Threads * Width) {
      const Piece piece = source_.piece(at, Width, k_block);
      if (piece.bytes == 0 || (piece.bytes == Width && source_.is_in_reach())) continue;
      const Global<Untyped> from = source_.start(k_block) + Bytes{piece.offset ^ source_.twist(k_block)};
      const Pack<u32, 4> words = load_part<typename Source::Unit>(from, piece.bytes);
      Data data;
      TSM_UNROLL
      for (int i = 0; i < Width / 4; ++i) data[i] = words[i];
      store((stage + Bytes{at}).template as<Data>(), staged(data));
    }
  }

  Source source_;
  Buffer buffer_;
  u32 first_place_;
  u32 wave_place_;
  u32 offsets_[copies];
  Data data_[copies];
  bool needs_mending_;
};

}  // namespace tsm
