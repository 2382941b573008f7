// What tuning found for CSR problems: one JSON record a line, and a problem. docs/formats.md describes them.
#pragma once

#include "generator/table/library_plan.hpp"
#include "support/files.hpp"

namespace tilesmith {

constexpr std::string_view csr_results_file_name = "csr.jsonl";

struct CsrResult {
  CsrProblem problem;  // a file is named without its folder
  csr::RowStatistics statistics;
  CsrParameters winner;
  std::map<std::string, double> microseconds;  // of each candidate, by its kernel
  std::string target;
  std::string gpu;
  std::string versions;
  std::string source;  // changes with the candidates' kernels, and with the matrix's file
};

bool has_csr_results(const fs::path& file);

// None if there is no such file. A bad line is an InputError.
std::vector<CsrResult> read_csr_results(const fs::path& file);
void write_csr_results(const fs::path& file, const std::vector<CsrResult>& results);

// Adds the winners for this target that fit it.
void add_csr_winners(LibraryPlan& plan, const std::vector<CsrResult>& results, const Target& target);

}  // namespace tilesmith
