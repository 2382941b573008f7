// The products that a user's program makes, from whatever record of them the user has.
#pragma once

#include <map>

#include "generator/families/target.hpp"
#include "generator/library/results.hpp"

namespace tilesmith {

struct Call {
  Problem problem;
  double count = 1;
};

// Throws BadValue.
double call_count(std::string_view text);

class CallList {
 public:
  static constexpr std::size_t most_problems = 100'000;

  // What cannot be tuned is skipped.
  void add(const Call& call, const Place& place);
  void skip(const std::string& cause, const Place& place, i64 count = 1);

  // One for each entry of a table: the layout and epilogue that was called most, with the count of all.
  std::vector<Call> merged() const;

  // What was read and merged, and what was skipped and why; a line each.
  std::vector<std::string> summary() const;

 private:
  struct Skips {
    Place first;
    i64 count = 0;
  };

  std::map<TableKey, std::vector<Call>> variants_;
  std::map<Problem, std::size_t> positions_;  // among the variants
  std::map<std::string, Skips> skips_;
};

enum class InputKind { calls, matrices, routines, contractions, config };

// Adds the calls of a log, a CSV of shapes or a LibraryLogic file. Of any other input, it only tells the
// kind. Some of AMD's names mean what they do on the target.
InputKind read_calls(const fs::path& file, const Target& target, CallList& calls);

}  // namespace tilesmith
