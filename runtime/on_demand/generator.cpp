#include "runtime/on_demand/generator.hpp"

#include <set>

#include "runtime/library/table.hpp"
#include "support/cache.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

namespace tilesmith {
namespace {

thread_local bool has_given_notice = false;

// By contents, so that another copy of the same package finds the same entries.
std::string identity_of(const fs::path& prefix) {
  std::set<fs::path> files{prefix / "bin/tilesmith"};
  for (const char* folder : {"templates", "configs/library", "configs/tuned"}) {
    for (const fs::path& file : fs::recursive_directory_iterator(prefix / "share/tilesmith" / folder)) {
      if (fs::is_regular_file(file) && file.extension() != ".pyc") files.insert(file);
    }
  }
  std::string all;
  for (const fs::path& file : files) all += checksum(read_file(file)) + " ";
  return digest(all);
}

}  // namespace

Generator::Generator(fs::path prefix, std::string python)
    : prefix_(std::move(prefix)), python_(std::move(python)), identity_(identity_of(prefix_)) {}

std::string Generator::run(const Order& order) const {
  const TemporaryFolder scratch;
  scratch.write("input", order.input);
  const Finished child = run_command({prefix_ / "bin/tilesmith", "supply", order.part, "--target",
                                      order.target, "--subject", order.subject, "--python", python_,
                                      "--input", scratch / "input", "--output", scratch / "output"});
  if (child.status == 0) return read_file(scratch / "output");
  const std::size_t error = child.output.find("error: ");  // notes come before it
  throw std::runtime_error("cannot generate kernels for " + order.target + ": " +
                           (error != std::string::npos
                                ? trimmed(child.output.substr(error + std::size("error:")))
                                : "the generator ended with the status " + std::to_string(child.status)));
}

std::string Generator::catalogue(const Target& target) const {
  return cached(identity_ + target.name, ".catalogue", [&] { return run({"catalogue", target.name}); });
}

std::string Generator::supplement(std::string_view catalogue, const Target& target,
                                  const ProblemType& type) const {
  const Order order{"supplement", target.name, serialise(type), catalogue};
  return cached(identity_ + target.name + order.subject, ".supplement", [&] { return run(order); });
}

void Generator::compile(Kernel& kernel, Parts& parts, const DeviceInfo& device) const {
  const bool is_native =
      device.is_emulator() || parts.target.is_native_on(Architecture::named(device.target));
  const std::string source = parts.read(kernel.source_file);
  const Order order{is_native ? "code" : "portable", parts.target.name, kernel.name, source};
  const std::string code = cached(identity_ + order.part + order.target + source, ".kernel", [&] {
    if (!std::exchange(has_given_notice, true))
      std::fprintf(stderr, "tilesmith: generating %s; later runs take it from the cache\n",
                   kernel.name.c_str());
    return run(order);
  });
  kernel.code_file = kernel.portable_file = kernel.name;
  kernel.code_bytes = code.size();
  parts.read = [code, name = kernel.name, read = parts.read](const std::string& file) {
    return file == name ? code : read(file);
  };
}

void Generator::begin_call() { has_given_notice = false; }

}  // namespace tilesmith
