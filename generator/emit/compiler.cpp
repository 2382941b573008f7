#include "generator/emit/compiler.hpp"

#include <fmt/format.h>
#include <nvrtc.h>

#include <memory>

#include "support/cache.hpp"
#include "support/text.hpp"

namespace tilesmith {
namespace {

CompiledCode run_nvrtc(const std::string& name, const std::string& source, const Headers& headers,
                       const std::vector<std::string>& flags) {
  std::vector<const char*> header_names;
  std::vector<const char*> header_texts;
  for (const auto& [header, text] : headers) {
    header_names.push_back(header.c_str());
    header_texts.push_back(text.c_str());
  }
  std::vector<const char*> options;
  options.reserve(flags.size());
  for (const std::string& flag : flags) options.push_back(flag.c_str());

  nvrtcProgram program = nullptr;
  nvrtcResult result =
      nvrtcCreateProgram(&program, source.c_str(), (name + ".cu").c_str(), static_cast<int>(headers.size()),
                         header_texts.data(), header_names.data());
  const std::unique_ptr<nvrtcProgram, decltype(&nvrtcDestroyProgram)> owner(&program, nvrtcDestroyProgram);
  if (result == NVRTC_SUCCESS)
    result = nvrtcCompileProgram(program, static_cast<int>(options.size()), options.data());

  const auto fetch = [&](auto get_size, auto get) {
    std::size_t size = 0;
    get_size(program, &size);
    std::string text(size, '\0');
    get(program, text.data());
    return text;
  };
  std::string log = fetch(nvrtcGetProgramLogSize, nvrtcGetProgramLog);
  std::erase(log, '\0');
  if (result != NVRTC_SUCCESS) {
    throw std::runtime_error(
        fmt::format("cannot compile {}: {}\n{}", name, nvrtcGetErrorString(result), log));
  }
  return {fetch(nvrtcGetCUBINSize, nvrtcGetCUBIN), log};
}

}  // namespace

std::string compiler_version() {
  int major = 0;
  int minor = 0;
  nvrtcVersion(&major, &minor);
  return fmt::format("NVRTC {}.{}", major, minor);
}

CompiledCode compile(const std::string& name, const std::string& source, const Templates& templates,
                     const Target& target, int optimisation) {
  // NVRTC's own cache would return code without ptxas's report.
  const std::vector<std::string> flags{"--gpu-architecture=" + target.name,
                                       "--std=c++17",
                                       "--no-cache",
                                       "--device-as-default-execution-space",
                                       "--ptxas-options=-v",
                                       fmt::format("--ptxas-options=-O{}", optimisation)};
  const std::string key = fmt::format("{}\n{}\n{}\n{}", compiler_version(), fmt::join(flags, " "),
                                      templates.headers_digest(), source);
  // An entry is the log, a zero byte, then the code.
  const std::string entry = read_file(cached(key, ".nvrtc", [&] {
    const CompiledCode compiled = run_nvrtc(name, source, templates.headers(), flags);
    return compiled.log + '\0' + compiled.code;
  }));
  const std::size_t log_end = entry.find('\0');
  return {entry.substr(log_end + 1), entry.substr(0, log_end)};
}

std::vector<std::string> performance_warnings(const std::string& log) {
  std::vector<std::string> warnings;
  for (const std::string& line : split(log, "\n")) {
    const auto has = [&](std::string_view text) { return line.find(text) != std::string::npos; };
    const bool spills = has("bytes spill") && !has(" 0 bytes spill stores, 0 bytes spill loads");
    if (spills || has("Potential Performance Loss")) warnings.push_back(trimmed(line));
  }
  return warnings;
}

}  // namespace tilesmith
