#include "generator/emit/compiler.hpp"

#include <fmt/format.h>

#include "generator/emit/hip_compiler.hpp"
#include "generator/emit/nvrtc.hpp"
#include "support/cache.hpp"
#include "support/text.hpp"

namespace tilesmith {

std::string compiler_version(const Target& target) {
  return target.is_amd() ? hip_compiler_version(target) : nvrtc_version();
}

CompiledCode compile(const std::string& name, const KernelSource& source, const Target& target,
                     int optimisation) {
  const std::vector<std::string> flags =
      target.is_amd() ? hip_flags(target, optimisation) : nvrtc_flags(target, optimisation);
  const std::string key =
      fmt::format("{}\n{}\n{}", compiler_version(target), fmt::join(flags, " "), source.digest);
  // An entry is the log, the PTX and the code, with a zero byte after each of the first two.
  const std::string entry = cached(key, ".code", [&] {
    const CompiledCode compiled = target.is_amd() ? run_hip_compiler(name, source, flags)
                                                  : run_nvrtc(name, source, flags, target.has_portable_code);
    return compiled.log + '\0' + compiled.portable + '\0' + compiled.code;
  });
  const std::size_t log_end = entry.find('\0');
  const std::size_t portable_end = entry.find('\0', log_end + 1);
  return {entry.substr(portable_end + 1), entry.substr(0, log_end),
          entry.substr(log_end + 1, portable_end - log_end - 1)};
}

std::vector<std::string> performance_warnings(const std::string& log) {
  std::vector<std::string> warnings;
  for (const std::string& line : split(log, "\n")) {
    const auto has = [&](std::string_view text) { return line.find(text) != std::string::npos; };
    const bool spills = has("bytes spill") && !has(" 0 bytes spill stores, 0 bytes spill loads");
    if (spills || has("Potential Performance Loss")) warnings.push_back(trimmed(line));
    // clang's. Scalar registers spill to the lanes of a vector one, and not to memory.
    if (has("VGPRs Spill") && !has("Spill: 0 "))
      warnings.push_back(line.substr(line.find("VGPRs"), line.rfind(" [-R") - line.find("VGPRs")));
  }
  return warnings;
}

}  // namespace tilesmith
