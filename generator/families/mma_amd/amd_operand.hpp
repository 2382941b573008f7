// One operand of AMD's main loop: how it reaches a stage, lies there, and is read.
#pragma once

#include <variant>

#include "generator/config/parameters.hpp"
#include "generator/families/mma/mma_instructions.hpp"
#include "tsm/formats/stage_lines.h"

namespace tilesmith {

struct AmdOperand {
  enum class Route { registers, direct, data_mover };
  enum class Reader { k_major, mn_major, transposing, sparse24, mx };

  // Moves what `wanted` says of it to the nearest legal values. It has a legal tile and depth.
  AmdOperand(const ProblemType& problem, Side side_of_product, const Parameters& wanted,
             const MatrixInstruction& instruction, const Target& target, int rows_of_wave);

  // Padding against bank conflicts, which a kernel goes without if it has no room.
  void pad();

  int bytes() const;  // of a stage

  // Of one lane: those that its copies hold all the time, and those that a step's reads fill.
  int copy_registers(int threads) const;
  int read_registers() const;

  Side side;
  OperandFormat format;
  DataType type;  // of MX codes, any of one byte
  Coding coding;
  int rows;
  int wave_rows;
  int depth;
  bool k_major;
  Route route;
  int load_bytes;  // of one buffer load
  int vector_width;
  Reader reader;
  std::variant<tsm::SwizzledLines, tsm::PitchedLines, tsm::BlockedLines> lines;

 private:
  bool is_24() const { return format == OperandFormat::sparse24; }
  bool is_mx() const { return format == OperandFormat::quantised; }
  int line_bytes() const;
  int metadata_bytes() const;
  int value_bytes() const;
  int transposed_depth() const { return 256 / wave_size_; }  // the lines that one transposing read takes

  int side_;  // of the instruction
  int run_;   // the k that a lane has of one step
  int parts_;
  int wave_size_;
  int bank_bytes_;
};

AmdOperand::Route route_of(const Parameters& wanted, Side side, const Target& target);

}  // namespace tilesmith
