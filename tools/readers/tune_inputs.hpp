#pragma once

#include "tools/readers/call_list.hpp"
#include "tools/readers/matrix_list.hpp"

namespace tilesmith {

// What tune was given, each file told apart by its contents.
struct TuneInputs {
  CallList calls;
  bool has_calls = false;  // whether any file was a record of calls, even of none
  std::vector<MatrixList> matrices;
  std::vector<fs::path> config_files;
  Config config;                         // for the caller to load from those
  std::vector<Problem> listed_products;  // of routines and contractions

  std::vector<Problem> products(const Target& target) const;  // those, and the config's
};

// Files that a list names are sought beside it, then in `data_folder`.
TuneInputs read_tune_inputs(const std::vector<fs::path>& files, const fs::path& data_folder,
                            const Target& target);

}  // namespace tilesmith
