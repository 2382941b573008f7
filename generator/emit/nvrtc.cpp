#include "generator/emit/nvrtc.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <nvrtc.h>

#include <memory>
#include <regex>

namespace tilesmith {
namespace {

// It is opened on first use, so that the commands and targets that do not need it run without it.
void* nvrtc_function(const char* name) {
  static void* const library = [] {
    void* const opened = dlopen("libnvrtc.so.13", RTLD_NOW | RTLD_LOCAL);
    if (opened == nullptr) throw std::runtime_error(std::string("cannot open NVRTC 13: ") + dlerror());
    return opened;
  }();
  void* const function = dlsym(library, name);
  if (function == nullptr) throw std::runtime_error(std::string("NVRTC lacks ") + name);
  return function;
}

#define TSM_NVRTC(name) reinterpret_cast<decltype(&(name))>(nvrtc_function(#name))

}  // namespace

CompiledCode run_nvrtc(const std::string& name, const KernelSource& source,
                       const std::vector<std::string>& flags, bool is_portable) {
  std::vector<const char*> header_names;
  std::vector<const char*> header_texts;
  for (const auto& [header, text] : source.headers) {
    header_names.push_back(header.c_str());
    header_texts.push_back(text.c_str());
  }
  std::vector<const char*> options;
  options.reserve(flags.size());
  for (const std::string& flag : flags) options.push_back(flag.c_str());

  nvrtcProgram program = nullptr;
  nvrtcResult result = TSM_NVRTC(nvrtcCreateProgram)(&program, source.text.c_str(), (name + ".cu").c_str(),
                                                     static_cast<int>(header_names.size()),
                                                     header_texts.data(), header_names.data());
  const std::unique_ptr<nvrtcProgram, decltype(&nvrtcDestroyProgram)> owner(&program,
                                                                            TSM_NVRTC(nvrtcDestroyProgram));
  if (result == NVRTC_SUCCESS)
    result = TSM_NVRTC(nvrtcCompileProgram)(program, static_cast<int>(options.size()), options.data());

  const auto fetch = [&](auto get_size, auto get) {
    std::size_t size = 0;
    get_size(program, &size);
    std::string text(size, '\0');
    get(program, text.data());
    return text;
  };
  std::string log = fetch(TSM_NVRTC(nvrtcGetProgramLogSize), TSM_NVRTC(nvrtcGetProgramLog));
  std::erase(log, '\0');
  if (result != NVRTC_SUCCESS) {
    throw std::runtime_error(
        fmt::format("cannot compile {}: {}\n{}", name, TSM_NVRTC(nvrtcGetErrorString)(result), log));
  }
  std::string portable = is_portable ? fetch(TSM_NVRTC(nvrtcGetPTXSize), TSM_NVRTC(nvrtcGetPTX)) : "";
  std::erase(portable, '\0');
  // A driver refuses PTX that claims a newer version than its own. Ours uses nothing past CUDA 13.0's.
  portable = std::regex_replace(portable, std::regex("\n\\.version [0-9.]+"), "\n.version 9.0",
                                std::regex_constants::format_first_only);
  return {fetch(TSM_NVRTC(nvrtcGetCUBINSize), TSM_NVRTC(nvrtcGetCUBIN)), log, portable};
}

// NVRTC's own cache would return code without ptxas's report.
std::vector<std::string> nvrtc_flags(const Target& target, int optimisation) {
  return {"--gpu-architecture=" + target.name,
          "--std=c++17",
          "--no-cache",
          "--device-as-default-execution-space",
          "--ptxas-options=-v",
          fmt::format("--ptxas-options=-O{}", optimisation)};
}

std::string nvrtc_version() {
  int major = 0;
  int minor = 0;
  TSM_NVRTC(nvrtcVersion)(&major, &minor);
  if (major < 13)
    throw std::runtime_error(fmt::format("NVRTC is {}.{}, but tilesmith needs 13.0 or later", major, minor));
  return fmt::format("NVRTC {}.{}", major, minor);
}

}  // namespace tilesmith
