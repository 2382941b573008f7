// A warp's sums: `Rows` of the left operand by `Columns` of the right one. A complex product is four real
// ones.
#pragma once

#include "tsm/epilogue.h"
#include "tsm/mma_fragments.h"

namespace tsm {

// A few lines of sums that run along M. Each of the `Splits` warps that share a part of the tile has its own.
template <class Sum, int Pitch, int Splits, int SplitStride>
struct Staging {
  static constexpr int splits = Splits;

  TSM_FUNCTION Shared<Sum> own(int line, int offset) const {
    return first[split * SplitStride + line * Pitch + offset];
  }

  TSM_FUNCTION Run<Sum> total(int line, int offset) const {
    const auto part = [&](int i) {
      return load(first[i * SplitStride + line * Pitch + offset].template as<Run<Sum>>());
    };
    Run<Sum> sums = part(0);
    TSM_UNROLL
    for (int i = 1; i < Splits; ++i) add(sums, part(i));
    return sums;
  }

  static TSM_FUNCTION void sync() { Splits > 1 ? sync_block() : sync_warp(); }

  Shared<Sum> first;
  int split;
};

// `Sum` is what leaves the warp, which may be narrower than the instruction's.
template <class Instruction, class Sum, int Rows, int Columns>
class WarpTile {
  using Layout = typename Instruction::Layout;
  using Sums = Pack<typename Instruction::Sum, Layout::sums>;
  static constexpr int parts = is_complex<Sum> ? 2 : 1;
  static constexpr int down = Rows / 16;
  static constexpr int across = Columns / Layout::columns;

  template <class Slice>
  static TSM_FUNCTION auto left_fragment(const Slice& slice, int row, int k, Part part) {
    return load_fragment<Layout, typename Instruction::Left, Layout::left_runs, Layout::left_run>(
        slice, row, Instruction::is_sparse ? k / 2 : k, part,
        [](int lane, int run) { return Layout::left(lane, run); });
  }
  template <class Slice>
  static TSM_FUNCTION auto right_fragment(const Slice& slice, int row, int k, Part part) {
    return load_fragment<Layout, typename Instruction::Right, Layout::right_runs, Layout::right_run>(
        slice, row, k, part, [](int lane, int run) { return Layout::right(lane, run); });
  }

 public:
  static constexpr int step_k = Layout::k;

  // One step, from `k`. The warp's rows start at `row` in the left slice, and at `column` in the right one.
  template <class Left, class Right>
  TSM_FUNCTION void multiply(const Left& left, int row, const Right& right, int column, int k,
                             bool conjugates_left, bool conjugates_right) {
    const auto from_left = [&](int i, Part part) { return left_fragment(left, row + 16 * i, k, part); };
    const auto from_right = [&](int j, Part part) {
      return right_fragment(right, column + Layout::columns * j, k, part);
    };
    const auto imaginary = [](bool negated) { return negated ? Part::negated_imaginary : Part::imaginary; };
    decltype(from_right(0, Part::real)) b[across][parts];
    TSM_UNROLL
    for (int j = 0; j < across * parts; ++j)
      b[j / parts][j % parts] =
          from_right(j / parts, j % parts == 0 ? Part::real : imaginary(conjugates_right));
    TSM_UNROLL
    for (int i = 0; i < down; ++i) {
      u32 index = 0;
      if constexpr (Instruction::is_sparse) index = Layout::index(left, row + 16 * i, k);
      add_products(i, 0, from_left(i, Part::real), b, 0, index);
      if constexpr (is_complex<Sum>) {
        add_products(i, 1, from_left(i, Part::real), b, 1, index);
        add_products(i, 0, from_left(i, imaginary(!conjugates_left)), b, 1, index);
        add_products(i, 1, from_left(i, imaginary(conjugates_left)), b, 0, index);
      }
    }
  }

  // The same for real, dense operands, which are all in registers by the time that `between` is called.
  template <class Left, class Right, class Between>
  TSM_FUNCTION void multiply_around(const Left& left, int row, const Right& right, int column, int k,
                                    Between between) {
    decltype(left_fragment(left, row, k, Part::real)) a[down];
    decltype(right_fragment(right, column, k, Part::real)) b[across][1];
    TSM_UNROLL
    for (int j = 0; j < across; ++j)
      b[j][0] = right_fragment(right, column + Layout::columns * j, k, Part::real);
    TSM_UNROLL
    for (int i = 0; i < down; ++i) a[i] = left_fragment(left, row + 16 * i, k, Part::real);
    between();
    TSM_UNROLL
    for (int i = 0; i < down; ++i) add_products(i, 0, a[i], b, 0, 0);
  }

  // The short way for D = alpha * sums, where the rows run along M. False if the tile may not take it.
  TSM_FUNCTION bool store_directly(const Product& product, const Work& work, i64 m, i64 n) const {
    const Epilogue& epilogue = product.epilogue;
    if (work.is_partial() || m + Rows > lesser(product.plain.m_limit, epilogue.m) || n + Columns > epilogue.n)
      return false;
    const Sum alpha = scaled_alpha<Sum>(epilogue);
    if (alpha == 0) return false;  // it must hide even NaN sums
    TSM_UNROLL
    for (int q = 0; q < Layout::sums; ++q) {
      const Spot spot = Layout::sum(lane_index(), q);
      Global<Sum> line = epilogue.d.at<Sum>(work.batch, m + spot.row, n + spot.along);
      TSM_UNROLL
      for (int j = 0; j < across; ++j, line = opaque(line + epilogue.d.column_stride * Layout::columns)) {
        TSM_UNROLL
        for (int i = 0; i < down; ++i)
          store(line + Elements{16 * i}, alpha * static_cast<Sum>(sums_[i][j][0][q]));
      }
    }
    return true;
  }

  // Hands on the tile whose corner is (m, n). Its rows run along M, or along N if `Swapped`.
  template <class Output, bool Swapped, class Lines>
  TSM_FUNCTION void deliver(const Lines& staging, const Product& product, const Work& work, i64 m,
                            i64 n) const {
    constexpr int pieces = Swapped ? down : across;
    constexpr int lines = Swapped ? 16 : Layout::columns;
    constexpr int runs_per_line = (Swapped ? Columns : Rows) / run_length;
    Finisher<Output> finisher(product.epilogue);
    TSM_NO_UNROLL
    for (int piece = 0; piece < pieces; ++piece) {
      // Registers can only be indexed by constants.
      TSM_UNROLL
      for (int known = 0; known < pieces; ++known) {
        if (known == piece) stage<Swapped>(staging, known);
      }
      staging.sync();
      TSM_NO_UNROLL
      for (int run = staging.split * wave_size + lane_index(); run < lines * runs_per_line;
           run += Lines::splits * wave_size) {
        const int line = run / runs_per_line;
        const int offset = run % runs_per_line * run_length;
        deliver_run(finisher, product, work, m + offset, n + lines * piece + line,
                    staging.total(line, offset));
      }
      staging.sync();
    }
    finisher.close();
  }

 private:
  template <class A, class B>
  TSM_FUNCTION void add_products(int i, int part, const A& a, const B& b, int part_of_b, u32 index) {
    TSM_UNROLL
    for (int repeat = 0; repeat < Layout::repeats; ++repeat) {
      TSM_UNROLL
      for (int j = 0; j < across; ++j) {
        Instruction::multiply(sums_[i][j][part], share_of<Layout::repeats>(a, repeat),
                              share_of<Layout::repeats>(b[j][part_of_b], repeat), index);
      }
    }
  }

  template <bool Swapped, class Lines>
  TSM_FUNCTION void stage(const Lines& staging, int piece) const {
    TSM_UNROLL
    for (int block = 0; block < (Swapped ? across : down); ++block) {
      const Sums(&own)[parts] = Swapped ? sums_[piece][block] : sums_[block][piece];
      TSM_UNROLL
      for (int q = 0; q < Layout::sums; ++q) {
        const Spot spot = Layout::sum(lane_index(), q);
        const Shared<Sum> place = Swapped ? staging.own(spot.row, Layout::columns * block + spot.along)
                                          : staging.own(spot.along, 16 * block + spot.row);
        if constexpr (is_complex<Sum>) {
          store(place, convert<Sum>(Complex<typename Instruction::Sum>{own[0][q], own[1][q]}));
        } else {
          store(place, static_cast<Sum>(own[0][q]));
        }
      }
    }
  }

  Sums sums_[down][across][parts] = {};
};

}  // namespace tsm
