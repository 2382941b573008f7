// Each command returns the program's exit status, and throws for bad input.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace tilesmith {

constexpr int exit_success = 0;
constexpr int exit_check_failed = 1;
constexpr int exit_bad_input = 2;

// What every command that builds kernels takes.
struct SourceOptions {
  std::vector<std::filesystem::path> configs;
  std::string target;
  std::string device = "auto";
  std::filesystem::path templates;
  std::optional<int> jobs;
};

struct GenerateOptions {
  SourceOptions source;
  std::filesystem::path output;
  bool strict = false;
};
int generate(const GenerateOptions& options);

struct CheckOptions {
  SourceOptions source;
  std::uint64_t seed = 1;
  std::vector<std::string> filters;
  std::string case_id;
  std::string shard;
  bool edges = false;
  bool all = false;
  std::string max_work;
  double sample_seconds = 300;
  double timeout_seconds = 300;
  std::vector<int> optimisations;
  std::vector<std::string> sanitizer_tools;
  bool coverage = false;
  std::filesystem::path close_gaps;
  std::filesystem::path failures = "tilesmith-failures";
  std::filesystem::path json;
  std::filesystem::path junit;
};
int check(const CheckOptions& options);

struct TuneOptions {
  SourceOptions source;
  std::filesystem::path output;
  std::uint64_t seed = 1;
};
int tune(const TuneOptions& options);

struct BenchOptions {
  std::filesystem::path shapes;
  std::filesystem::path library;
  std::filesystem::path csv;
  std::string device = "auto";
  int rounds = 16;
};
int bench(const BenchOptions& options);

int doctor();

}  // namespace tilesmith
