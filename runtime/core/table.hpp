// table.json: a library's kernels and what selects among them. docs/formats.md describes the file.
#pragma once

#include <filesystem>
#include <vector>

#include "runtime/core/types.hpp"

namespace tilesmith {

constexpr int table_format_version = 1;
constexpr std::string_view table_file_name = "table.json";

// What a launch needs to know of a GEMM kernel.
struct Tiling {
  Family family = Family::simt;
  ProblemType type;  // as stored; simt takes any transposes
  Extent tile;
  int depth = 0;
  int stages = 1;
  Extent cluster{1, 1};
  bool swapped = false;  // wgmma's left operand is B
  Box a_box;
  Box b_box;
  Box d_box;  // empty when D is never stored in bulk

  bool serves(const ProblemType& problem) const {
    if (family != Family::simt) return type == problem.as_stored();
    return type.input == problem.input && type.output == problem.output && type.sparse == problem.sparse;
  }
};

struct Kernel {
  std::string name;
  int threads = 0;
  int shared_bytes = 0;
  std::optional<Tiling> tiling;  // helpers have none

  // Relative to the library's folder.
  std::string source_file;
  std::string code_file;
  u64 code_bytes = 0;

  int cluster_size() const { return tiling ? tiling->cluster.area() : 1; }
};

// A kernel with the values of its launch arguments.
struct Solution {
  int kernel = 0;
  int splits = 0;  // GlobalSplitU; 0 leaves it to the cost model
  int band = 1;    // WorkGroupMapping

  auto operator<=>(const Solution&) const = default;
};

struct TunedShape {
  ProblemType type;  // as stored
  Shape shape;
  Solution solution;
};

struct Table {
  std::string target;
  std::string include_folder;
  std::vector<std::string> headers;  // relative to the include folder
  std::vector<Kernel> kernels;
  std::vector<Solution> solutions;
  std::vector<TunedShape> tuned;

  std::optional<int> find_kernel(std::string_view name) const;
};

// The names of helper kernels.
inline std::string reduce_kernel_name(DataType output) { return "reduce_" + name_of(output); }
constexpr std::string_view realign_kernel_name = "realign";
constexpr std::string_view compress_kernel_name = "compress24";
constexpr std::string_view decompress_kernel_name = "decompress24";

std::string serialise(const Table& table);

// Throws TSM_BAD_LIBRARY, with the file and the cause.
Table read_table(const std::filesystem::path& library_folder);

}  // namespace tilesmith
