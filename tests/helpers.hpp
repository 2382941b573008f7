#pragma once

#include <gtest/gtest.h>
#include <tilesmith/tilesmith.h>

#include <nlohmann/json_fwd.hpp>

#include "generator/reader/config_files.hpp"
#include "support/files.hpp"
#include "support/process.hpp"

namespace tilesmith {

fs::path source_folder();
fs::path built_program(const std::string& name = "tilesmith");

// Real Tensile files, which are not part of the project. Tests that need them skip if they are absent.
fs::path tensile_configs();

bool has_gpu();

#define SKIP_WITHOUT_GPU() \
  if (!has_gpu()) GTEST_SKIP() << "needs a GPU"

inline bool runs_slow_tests() { return std::getenv("TILESMITH_SLOW_TESTS") != nullptr; }
#define SKIP_AS_SLOW() \
  if (!runs_slow_tests()) GTEST_SKIP() << "set TILESMITH_SLOW_TESTS=1 to run it"

bool has_amd_compiler();

#define SKIP_WITHOUT_AMD_COMPILER() \
  if (!has_amd_compiler()) GTEST_SKIP() << "needs clang-22 or ROCm"

// The start of a command that runs a program on so many ranks of this machine.
Command on_ranks(int ranks);

#ifdef TILESMITH_HAS_MPI
#define SKIP_WITHOUT_MPI()
#else
#define SKIP_WITHOUT_MPI() GTEST_SKIP() << "needs MPI"
#endif

// The problem's call, with pointers that lead nowhere but are as aligned as real ones would be.
tsm_gemm_args stand_in_arguments(const Problem& problem);

testing::AssertionResult contains(const std::string& text, const std::string& part);

// Whether the program ended with this status, having printed each of these.
testing::AssertionResult ended(const Finished& run, int status, const std::vector<std::string>& parts = {});

// A test with a folder of its own.
class ScratchTest : public testing::Test {
 protected:
  fs::path path(const std::string& name) const { return scratch_ / name; }
  fs::path file(const std::string& name, std::string_view contents) const;

  Config load(std::string_view yaml) const { return load_configs({file("config.yaml", yaml)}); }
  std::string load_error(std::string_view yaml) const;

  static Finished tilesmith(const Command& arguments);
  // The start of a command whose program takes the GPUs of tests/doubles/.
  Command with_double(const std::string& vendor = "cuda") const;
  Finished generate(std::string_view yaml, const Command& more = {}) const;  // into path("library")

  // On the emulator, unless `more` names a device. The JSON report is read by report().
  Finished check(std::string_view yaml, const Command& more = {}) const;
  Finished check_file(const fs::path& config, const Command& more = {}) const;
  nlohmann::json report() const;

  // Replaces text in this test's copy of the templates, which check and generate use from then on.
  void plant(const std::string& template_file, const std::string& from, const std::string& to) const;

 private:
  Command with_templates(Command command, const Command& more) const;

  TemporaryFolder scratch_;
};

}  // namespace tilesmith
