#pragma once

#include "runtime/gemm/gemm_call.hpp"

namespace tilesmith {

constexpr i64 most_grouped_calls = 1 << 20;

struct GroupedRun {
  int shared_launches = 0;                // that took several groups
  std::vector<std::string_view> kernels;  // by group
};

// tsm_gemm_grouped. With `forced`, the groups for which it would divide K run singly.
GroupedRun grouped_gemm(Library& library, const tsm_gemm_args* groups, i64 count, Stream stream,
                        std::optional<Solution> forced = std::nullopt);

// The same, where each group has a library of its own. The table names the epilogues.
using LibraryFor = std::function<Library&(const GemmCall& call)>;
GroupedRun grouped_gemm(const Table& table, const LibraryFor& library_for, const tsm_gemm_args* groups,
                        i64 count, Stream stream, std::optional<Solution> forced = std::nullopt);

// For a call whose products are all in one library.
inline LibraryFor only(Library& library) {
  return [&library](const GemmCall& /*call*/) -> Library& { return library; };
}

}  // namespace tilesmith
