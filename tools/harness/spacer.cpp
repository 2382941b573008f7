#include "tools/harness/spacer.hpp"

#include "generator/emit/compiler.hpp"
#include "generator/families/target.hpp"
#include "templates/harness/spacer.h"

namespace tilesmith {

std::string compile_spacer(const Target& target) {
  const KernelSource source =
      Templates().with_headers_of("harness").source_for(target, "#include \"spacer.h\"\n");
  return compile("spacer", source, target).code;
}

Spacer::Spacer(Gpu& gpu) : gpu_(gpu), floats_(gpu, tsm::spacer::floats * sizeof(float)) {
  Target target = target_for_gpu(gpu.info().target);
  const std::string code = compile_spacer(target);
  target.has_dependent_launch = false;  // so that its launches do not carry that attribute at all
  kernel_ = gpu.load_code({"timing_spacer", tsm::spacer::threads}, code, target);
  gpu.fill(floats_.data(), 0, floats_.bytes());
}

void Spacer::launch(Stream stream) const {
  void* const floats = floats_.data();
  const std::array<const void*, 1> arguments{&floats};
  kernel_->launch({.blocks = tsm::spacer::blocks, .arguments = arguments, .is_dependent = false}, stream);
}

}  // namespace tilesmith
