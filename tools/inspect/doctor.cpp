#include <fmt/core.h>

#include "generator/emit/compiler.hpp"
#include "generator/emit/templates.hpp"
#include "runtime/library/table.hpp"
#include "support/cache.hpp"
#include "support/process.hpp"
#include "tools/common/console.hpp"
#include "tools/inspect/inspect.hpp"
#include "tools/inspect/self_test.hpp"
#include "tools/machine_code/disassemblers.hpp"
#include "tools/operations/gemm/bench/cublaslt.hpp"
#include "tools/operations/gemm/bench/cusparselt.hpp"

namespace tilesmith {
namespace {

std::string first_line_of(const Command& command) {
  const Finished run = run_command(command);
  if (run.status != 0) throw std::runtime_error(shell_line(command) + " fails");
  return run.output.substr(0, run.output.find('\n'));
}

// False if it is missing.
bool print_part(std::string_view part, std::string_view needed_for, std::string_view remedy,
                const std::function<std::string()>& probe) {
  try {
    fmt::print("{:<18} {}\n", part, probe());
    return true;
  } catch (const std::exception& error) {
    fmt::print("{:<18} missing, needed for {}: {}\n{:<18} to get it: {}\n", part, needed_for, error.what(),
               "", remedy);
    return false;
  }
}

// False if it failed.
bool print_trial(std::string_view trial, bool has_its_parts, const std::function<std::string()>& attempt) {
  try {
    fmt::print("{:<18} {}\n", trial, has_its_parts ? attempt() : "not tried, since a part is missing");
    return true;
  } catch (const std::exception& error) {
    fmt::print("{:<18} FAILED: {}\n", trial, error.what());
    return false;
  }
}

std::string shipped_library() {
  const fs::path file = installed_data() / "library.tsm";
  if (!fs::exists(file)) throw std::runtime_error("there is no " + file.string());
  return fmt::format("{}, with {} kernels", file.string(), read_table(file).kernels.size());
}

void print_disassembler(std::string_view part, Vendor vendor) {
  print_part(part, "inspect and report", how_to_get_disassembler(vendor), [&] {
    try {
      const Disassembler found = find_disassembler(vendor);
      return found.instructions + ", with " + fs::path(found.resources).filename().string();
    } catch (const MissingDisassembler& error) {
      throw std::runtime_error(error.cause);
    }
  });
}

}  // namespace

int doctor() {
  std::optional<DeviceInfo> gpu;
  Target target = find_target(default_target);
  const bool has_gpu =
      print_part("GPU", "tune and bench", "install NVIDIA's driver 580 or later, or ROCm", [&] {
        gpu = open_device("auto")->info();
        target = target_for_gpu(gpu->target);
        return fmt::format("{}, {}, {} multiprocessors", gpu->name, gpu->target, gpu->multiprocessors);
      });
  const char* const reinstall = "install tilesmith again, and move its folders only together";
  bool can_build = print_part("templates", "building kernels", reinstall,
                              [] { return fs::canonical(Templates().folder()).string(); });
  can_build &=
      print_part("Jinja2", "building kernels",
                 "apt install python3-jinja2, or name a Python that has it in TILESMITH_PYTHON", [] {
                   return first_line_of({python_program(), "-c", "import jinja2; print(jinja2.__version__)"});
                 });
  const bool has_nvrtc = print_part("NVIDIA compiler", "NVIDIA targets", "install the CUDA 13 toolkit",
                                    [] { return compiler_version(find_target("sm_90a")); });
  const bool has_clang =
      print_part("AMD compiler", "AMD targets", "apt install clang-22 lld-22, or install ROCm",
                 [&] { return compiler_version(target.is_amd() ? target : find_target("gfx942")); });
  can_build &= target.is_amd() ? has_clang : has_nvrtc;
  can_build &= print_part("cache", "building kernels", "name a writable folder in TILESMITH_CACHE", [] {
    require_writable(cache_folder() / "entry");
    return cache_folder().string();
  });
  print_part("emulator", "check without a GPU", reinstall,
             [] { return open_device("emulator")->info().id + " plug-in found"; });
  print_part("host compiler", "the emulator", "apt install g++, or name one in TILESMITH_HOST_COMPILER", [] {
    return first_line_of({host_compiler(), "--version"});
  });
  print_part("shipped library", "the shims, unless they are given another",
             "build with -DTILESMITH_SHIPPED_CONFIGS=configs/library, and install", shipped_library);
  print_part("cuBLASLt", "bench's peer", "install the CUDA toolkit, and build tilesmith again",
             cublaslt_version);
  print_part("cuSPARSELt", "bench's 2:4 peer",
             "pip install nvidia-cusparselt-cu13, and build tilesmith again", cusparselt_version);
  print_part("compute-sanitizer", "check --sanitize", "put the CUDA toolkit's bin/ on the PATH", [] {
    return first_line_of({"compute-sanitizer", "--version"});
  });
  print_disassembler("nvdisasm", Vendor::nvidia);
  print_disassembler("llvm-objdump", Vendor::amd);
  const bool works =
      print_trial("compiling kernels", can_build, [&] { return compile_each_family(target); }) &&
      print_trial("running a kernel", can_build && has_gpu, [&] { return run_one_kernel(*gpu); });
  return works ? exit_success : exit_check_failed;
}

}  // namespace tilesmith
