// The `tilesmith` program, as a source of what a library lacks. It runs as a child process, so no compiler
// touches this one's GPU, and all that it makes is cached. Any thread may ask. Failures throw.
#pragma once

#include "runtime/devices/device.hpp"
#include "support/files.hpp"

namespace tilesmith {

class Generator {
 public:
  // `prefix` holds bin/ and share/, and `python` has Jinja2.
  Generator(fs::path prefix, std::string python);

  // It changes with the program, its templates and its configs.
  const std::string& identity() const { return identity_; }

  // Two bundles whose kernels have sources, but no code. One is the tuned library. The other serves a type
  // for which that has no specialised kernel.
  std::string catalogue(const Target& target) const;
  std::string supplement(std::string_view catalogue, const Target& target, const ProblemType& type) const;

  // A KernelCompiler. It prints a notice, unless the code is cached or the user's call has had one.
  void compile(Kernel& kernel, Parts& parts, const DeviceInfo& device) const;
  static void begin_call();

 private:
  struct Order {
    std::string part;
    std::string target;
    std::string subject = {};
    std::string_view input = {};
  };
  std::string run(const Order& order) const;

  fs::path prefix_;
  std::string python_;
  std::string identity_;
};

}  // namespace tilesmith
