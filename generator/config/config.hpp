// The one model that both config forms are read into.
#pragma once

#include <filesystem>

#include "generator/config/contraction_keys.hpp"
#include "generator/config/csr_problem.hpp"
#include "generator/config/routine_problem.hpp"

namespace tilesmith {

constexpr double most_cases = 1'000'000;

// What Tensile's shorthand keys ask for, and no parameter holds.
struct Shorthands {
  std::set<int> wave_sizes;
  bool has_oblong_instruction = false;
  bool has_instruction_of_blocks = false;
};

// Every problem is to be tried with every candidate.
struct Block {
  Place place;
  std::vector<Problem> problems;
  Place candidates_place;
  std::vector<Parameters> candidates;
  bool is_tensile = false;  // its candidates were chosen for other kernels, and are fitted to ours
  bool is_lean = false;     // it had no room for more than the first value of each of AMD's keys
  Shorthands shorthands{};
};

struct CsrBlock {
  Place place;
  std::vector<CsrProblem> problems;
  std::vector<CsrParameters> candidates;
  bool gives_threads = false;  // tuning searches what a block does not give
  bool gives_items = false;
};

struct RoutineBlock {
  Place place;
  std::vector<RoutineProblem> problems;
};

struct ContractionBlock {
  std::vector<ContractionProblem> problems;
  Block products;  // the first of each, with the candidates
};

struct UnsupportedBlock {
  Place place;
  std::string feature;
};

struct Config {
  std::vector<Block> blocks;
  std::vector<CsrBlock> csr_blocks;
  std::vector<RoutineBlock> routine_blocks;
  std::vector<ContractionBlock> contraction_blocks;
  std::vector<UnsupportedBlock> unsupported;
  std::set<std::filesystem::path> result_files;
  Notes notes;
  bool only_counts = false;

  // Counts a grid's cases, and throws once the run would pass most_cases. All files are read once just for
  // that, before any grid is expanded; the result says whether this is the reading that expands.
  [[nodiscard]] bool reserve_cases(const Place& place, double count);

  // The same for the further cases that AMD's keys make. Other targets drop those, so too many are no error.
  [[nodiscard]] bool reserve_amd_cases(double count);

 private:
  double cases_ = 0;
  double amd_cases_ = 0;
};

bool has_config_extension(const std::filesystem::path& path);

using CaseSettings = std::pair<Settings, Settings>;  // a problem's, and its parameters'

// The short form's text for these cases.
std::string write_config(const std::vector<CaseSettings>& cases, std::string_view comment);

}  // namespace tilesmith
