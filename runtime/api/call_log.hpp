#pragma once

#include "runtime/gemm/gemm_call.hpp"

namespace tilesmith {

// The start of each line, with the format's version. docs/formats.md describes the rest.
constexpr std::string_view call_log_tag = "tilesmith-call";
constexpr int call_log_version = 1;

// The call as a line of the log, with its line end.
std::string logged_line(const GemmCall& call, bool is_grouped);

// Appends a line for each call to the file that $TILESMITH_LOG names, for `tilesmith tune` to read.
class CallLog {
 public:
  CallLog();  // throws TSM_INVALID_ARGUMENT if the file cannot be opened
  ~CallLog();
  CallLog(const CallLog&) = delete;
  CallLog& operator=(const CallLog&) = delete;

  void add(const GemmCall& call) const {
    if (file_ >= 0) write(call, false);
  }
  // Before tsm_gemm_grouped checks them, so that those are logged too which the library lacks.
  void add_groups(const tsm_gemm_args* groups, i64 count, const Table& table) const;

 private:
  void write(const GemmCall& call, bool is_grouped) const;

  int file_ = -1;
};

}  // namespace tilesmith
