#pragma once

#include <functional>

#include "generator/emit/compiler.hpp"
#include "generator/table/library_plan.hpp"
#include "support/parallel.hpp"

namespace tilesmith {

struct BuildOptions {
  int jobs = available_cores();
  int optimisation = full_optimisation;
  bool sources_only = false;  // enough for the emulator
  std::function<void(std::size_t done, std::size_t total)> on_progress;
};

// A whole library, in memory.
struct BuiltLibrary {
  Table table;
  std::map<std::string, std::string> files;  // by path inside the library; table.json is not among them
  std::vector<std::string> warnings;         // from the compiler, each with its kernel
};

BuiltLibrary build_library(const LibraryPlan& plan, const Templates& templates, const Target& target,
                           const BuildOptions& options);

// Throws if `folder` cannot take a library, or has a table.json that is not tilesmith's.
void require_library_folder(const fs::path& folder);

// Files are named by their contents and the table is renamed into place last, so the folder holds one whole
// library at every moment. Afterwards the files that only the old table names are removed, and no others.
void write_library(const BuiltLibrary& library, const fs::path& folder);

}  // namespace tilesmith
