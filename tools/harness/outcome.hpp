// What a sweep asks of a worker, and what comes back. Each travels as one line of JSON.
#pragma once

#include "generator/config/problem.hpp"

namespace tilesmith {

enum class Status { passed, failed, skipped, rejected };

constexpr Names<Status, 4> names(Status /*tag*/) {
  return {{{Status::passed, "passed"},
           {Status::failed, "failed"},
           {Status::skipped, "skipped"},
           {Status::rejected, "rejected"}}};
}

struct Job {
  Problem problem;
  Solution solution;
  u64 seed = 0;
  bool timed = false;
};

struct Outcome {
  Status status = Status::skipped;
  std::string message;
  std::string bits;  // a fingerprint of D on exact inputs, where the answer is unique
  std::optional<double> microseconds;
  u64 random_bits = 0;  // a fingerprint of D on random inputs, which depends on the order of the sums
  bool hung = false;
};

std::string to_line(const Job& job);
std::string to_line(const Outcome& outcome);
Job job_from(const std::string& line);
Outcome outcome_from(const std::string& line);

}  // namespace tilesmith
