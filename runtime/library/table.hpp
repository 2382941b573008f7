// table.json: a library's kernels and what selects among them. docs/formats.md describes the file.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <variant>
#include <vector>

#include "runtime/library/store.hpp"
#include "runtime/model/costs/cost_constants.hpp"
#include "runtime/model/csr/tuned.hpp"
#include "runtime/model/error.hpp"
#include "runtime/model/kernel.hpp"

namespace tilesmith {

constexpr int table_format_version = 2;
constexpr std::string_view table_file_name = "table.json";

struct TunedShape {
  ProblemType type;  // as stored
  Shape shape;
  Solution solution;
  std::string gpu = {};  // on which it won, if that is known

  bool operator==(const TunedShape&) const = default;
};

struct Table {
  std::string target;
  std::string include_folder;
  std::vector<std::string> headers;  // relative to the include folder
  std::vector<Kernel> kernels;
  std::vector<Solution> solutions;
  std::vector<TunedShape> tuned;
  std::vector<csr::TunedMatrix> tuned_matrices;
  std::map<std::string, std::string, std::less<>> epilogues;  // definitions, by their names
  CostConstants constants;
  std::string fitted_gpu{surveyed_gpus.front().name};  // to whose times they were fitted, if that is known
  std::map<std::string, std::string> checksums;        // by file

  std::optional<int> find_kernel(std::string_view name) const;
};

// A library for several targets lists them in place of a table, and has a library for each in a subfolder.
using Targets = std::vector<std::string>;

std::string serialise(const Table& table);
std::string serialise(const Targets& targets);

// As a table spells it.
std::string serialise(const ProblemType& type);
ProblemType parse_problem_type(const std::string& text);

// Rewrites a table of an older version with this one's keys. Without one, such a table is refused.
using Upgrade = void (*)(nlohmann::json& table);

// These throw TSM_BAD_LIBRARY, with the file and the cause.
std::variant<Table, Targets> read_table_or_targets(const Store& library, Upgrade upgrade = nullptr);
Table read_table(const Store& library, const std::string& listed_target, Upgrade upgrade = nullptr);
std::vector<Table> read_tables(const Store& library, Upgrade upgrade = nullptr);  // of all its targets
Table read_table(const Store& library);                                           // of its first target

}  // namespace tilesmith
