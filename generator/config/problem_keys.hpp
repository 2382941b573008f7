// What the files of problem keys share.
#pragma once

#include "generator/config/codecs.hpp"

namespace tilesmith {

using ProblemKey = Key<Problem>;

// A feature that the problem alone decides.
template <class Name>
Feature named(const Name& name) {
  return [=](const Problem& problem, const Parameters& /*chosen*/) -> std::string { return name(problem); };
}

template <class Test>
Feature when(const Test& test, const std::string& name) {
  return named([=](const Problem& problem) { return std::invoke(test, problem) ? name : ""; });
}

std::vector<ProblemKey> scalar_keys();
std::vector<ProblemKey> vector_keys();
std::vector<ProblemKey> activation_keys();
std::vector<ProblemKey> quantisation_keys(Side side);
ProblemKey quantised_output_key();

}  // namespace tilesmith
