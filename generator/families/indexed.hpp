// What the families share where the product is indexed: its threads gather, and scatter.
#pragma once

#include "generator/config/contraction_problem.hpp"
#include "generator/families/family.hpp"

namespace tilesmith {

// The one that takes such a type on the target; simt if none does.
Family indexed_family(const ProblemType& type, const Target& target);

// HIP's 4 KB of arguments have no room for an expression's tensors.
inline bool has_indexed_expressions(const Target& target) { return !target.is_amd(); }
bool has_indexed_kernels(const Problem& problem, const Target& target);

// With the routes that it takes there.
ContractionProblem on_target(const ContractionProblem& problem, const Target& target);

// On mma: sides that are powers of two, so that a warp's lanes cover its rows, and one way of copying.
Parameters as_indexed_by_threads(const ProblemType& type, Parameters wanted);

// On wgmma and dmma. A team's rows run along M, and a block has no cluster. There are 128 of them, or 64 of a
// wide type, so that a lead of 16 leaves whole pieces.
Parameters as_indexed(const ProblemType& type, Parameters wanted);

// For an expression of the caller's, which an indexed product never leaves to a second pass.
EpilogueKernel indexed_epilogue_kernel(const ProblemType& type, const Parameters& wanted);

// The staging of tsm::ScatterStore, for a team whose warps are `parts` abreast.
struct ScatterStaging {
  DataType sum;
  Extent team;
  int parts = 1;

  int chunk() const;  // the columns of each part that it holds
  int bytes() const { return chunk() * parts * (team.m * bytes_of(sum) + 16); }
};

}  // namespace tilesmith
