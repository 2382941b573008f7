// Reads a k-block's fragments of an MX operand: its codes, and their scales.
//
// The lanes of a row take turns at chunks of 16 bytes. The 32 codes of a block may come in any order that
// both operands share, and so keep their stored one. Only 8-bit codes that meet 4-bit ones are rearranged to
// match them.
#pragma once

#include "tsm/operands/amd/mx_staged.h"

namespace tsm {

template <class Stage>
class MxReader {
  using Instruction = typename Stage::Block::Instruction;
  using Scales = StagedScales<Stage>;
  static constexpr int parts = wave_size / Stage::side;
  static constexpr int words = Stage::run * Stage::Element::bits / 32;
  static constexpr bool has_nibbles = Stage::Element::bits == 4;
  static constexpr bool meets_nibbles = Instruction::Left::bits + Instruction::Right::bits < 16;

  // A chunk of nibbles has one word of each stored piece. One that meets them has half of two pieces.
  static constexpr int width = has_nibbles ? 4 : meets_nibbles ? 8 : 16;
  static constexpr int pieces = 4 * words / width;
  using Words = Pack<u32, width / 4>;

  // With four parts, each gives the scale of its own block. Otherwise a lane gives all four of its row, which
  // alternate with those of the row 8 further.
  using ScaleBytes = Choose<parts == 4, u8, Pack<u32, 2>>;

 public:
  static constexpr int reads = Stage::instructions * (pieces + 1);
  struct Raw {
    Words codes[Stage::instructions][pieces];
    ScaleBytes scales[Stage::instructions];
    u32 is_later_row = lane_index() / 8 % 2;
  };

  TSM_FUNCTION MxReader() {
    const int row = Stage::Block::offset(Stage::axis) + lane_index() % Stage::side;
    const int part = Stage::Layout::part(lane_index());
    codes_ = Stage::lines().offset(row, along(part, 0));
    const int in_unit = parts == 4 ? Stage::Element::layout().scale_offset(row, part)
                                   : Stage::Element::layout().scale_offset(row % 8, 0);
    scales_ = Scales::start + row / quantised::unit_rows * Scales::unit_bytes + in_unit;
  }

  TSM_FUNCTION void read(Raw& raw, int number, Shared<Untyped> stage, int /*step*/) const {
    const int instruction = number % Stage::instructions;
    const int piece = number / Stage::instructions;
    if (piece == pieces) {
      raw.scales[instruction] =
          load((stage + Bytes{scales_ + instruction * Scales::unit_bytes}).template as<ScaleBytes>());
      return;
    }
    const int bytes = along(piece * width / 16 * parts, piece % (16 / width));
    // Within a piece, an addition can be the instruction's own.
    const u32 offset =
        Stage::lines().further(codes_, instruction * Stage::side, bytes / 16 * 16) + bytes % 16;
    raw.codes[instruction][piece] = load((stage + Bytes{offset}).template as<Words>());
  }

  static TSM_FUNCTION u32 word(const Raw& raw, int instruction, int number) {
    if (number == words) return scales_of(raw, instruction);
    const Words* const own = raw.codes[instruction];
    if constexpr (width == 8) {
      return permute_bytes(own[number / 4 * 2][number / 2 % 2], own[number / 4 * 2 + 1][number / 2 % 2],
                           0x6024 + number % 2 * 0x1111);
    }
    return own[number / (width / 4)][number % (width / 4)];
  }

 private:
  // Where one of a chunk's reads lies in its line.
  static TSM_FUNCTION constexpr int along(int chunk, int read) {
    if (has_nibbles) return 4 * chunk + 16 * read;
    return meets_nibbles ? chunk / 2 * 32 + chunk % 2 * 8 + 16 * read : 16 * chunk;
  }

  static TSM_FUNCTION u32 scales_of(const Raw& raw, int instruction) {
    const ScaleBytes own = raw.scales[instruction];
    if constexpr (parts == 4) {
      return own;
    } else {
      return permute_bytes(own[0], own[1], 0x6420 + raw.is_later_row * 0x1111);
    }
  }

  u32 codes_;
  u32 scales_;
};

}  // namespace tsm
