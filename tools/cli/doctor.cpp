#include <fmt/core.h>

#include "support/cache.hpp"
#include "support/process.hpp"
#include "tools/bench/cublaslt.hpp"
#include "tools/bench/cusparselt.hpp"
#include "tools/cli/workload.hpp"

namespace tilesmith {
namespace {

std::string first_line_of(const Command& command) {
  const Finished run = run_command(command);
  if (run.status != 0) throw std::runtime_error(shell_line(command) + " fails");
  return run.output.substr(0, run.output.find('\n'));
}

void print_part(std::string_view part, std::string_view needed_for,
                const std::function<std::string()>& probe) {
  try {
    fmt::print("{:<18} {}\n", part, probe());
  } catch (const std::exception& error) {
    fmt::print("{:<18} missing, needed for {}: {}\n", part, needed_for, error.what());
  }
}

}  // namespace

int doctor() {
  print_part("GPU", "tune and bench", [] {
    const DeviceInfo gpu = open_device("auto")->info();
    return fmt::format("{}, {}, {} multiprocessors", gpu.name, gpu.target, gpu.multiprocessors);
  });
  print_part("templates", "building kernels", [] { return fs::canonical(Templates().folder()).string(); });
  print_part("Jinja2", "building kernels", [] {
    return first_line_of({python_program(), "-c", "import jinja2; print(jinja2.__version__)"});
  });
  print_part("NVIDIA compiler", "NVIDIA targets", [] { return compiler_version(find_target("sm_90a")); });
  print_part("AMD compiler", "AMD targets", [] { return compiler_version(find_target("gfx942")); });
  print_part("cache", "building kernels", [] { return cache_folder().string(); });
  print_part("emulator", "check without a GPU",
             [] { return open_device("emulator")->info().id + " plug-in found"; });
  print_part("host compiler", "the emulator", [] { return first_line_of({host_compiler(), "--version"}); });
  print_part("cuBLASLt", "bench's peer", cublaslt_version);
  print_part("cuSPARSELt", "bench's 2:4 peer", cusparselt_version);
  print_part("compute-sanitizer", "check --sanitize", [] {
    return first_line_of({"compute-sanitizer", "--version"});
  });
  return exit_success;
}

}  // namespace tilesmith
