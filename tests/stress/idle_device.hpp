// A device that reads kernels and runs none, so that a sanitizer sees only the runtime: it cannot follow the
// emulator's fibers.
#pragma once

#include "runtime/devices/device.hpp"

namespace tilesmith {

class IdleDevice final : public Device {
 public:
  const DeviceInfo& info() const override { return info_; }
  void* allocate(std::size_t bytes) override { return ::operator new(bytes); }
  void release(void* memory) override { ::operator delete(memory); }
  void fill(void* /*memory*/, unsigned char /*value*/, std::size_t /*bytes*/) override {}
  void copy(void* /*to*/, const void* /*from*/, std::size_t /*bytes*/, Stream /*stream*/) override {}
  tsm::TensorMap encode(const TensorDescription& /*tensor*/) override { return {}; }

  std::unique_ptr<LoadedKernel> load(const Kernel& kernel, const Parts& parts) override {
    if (reads_code) parts.read(kernel.code_file);
    return std::make_unique<IdleKernel>();
  }

  bool reads_code = true;

 private:
  struct IdleKernel final : LoadedKernel {
    int resident_clusters() const override { return 132; }
    void launch(const Launch& /*launch*/, Stream /*stream*/) const override {}
  };

  DeviceInfo info_{"idle", "an idle device", "sm_90a", 132};
};

// One of many products of the types in kernels.yaml, at addresses that nothing reads.
inline tsm_gemm_args some_product(unsigned number) {
  constexpr std::array<i64, 5> sizes{1, 17, 64, 1000, 8192};
  const auto pick = [&](unsigned choices) { return std::exchange(number, number / choices) % choices; };
  tsm_gemm_args args = TSM_GEMM_ARGS_INIT;
  args.sparse = pick(2) == 0 ? TSM_DENSE : TSM_SPARSE_A;
  args.m = args.ldd = sizes[pick(sizes.size())];
  args.n = sizes[pick(sizes.size())];
  args.k = args.lda = args.ldb = sizes[pick(sizes.size())];
  args.a_type = args.b_type = args.d_type = TSM_F16;
  args.trans_a = TSM_OP_T;
  args.a = args.b = pointer_to(u64{1} << 32);
  args.d = pointer_to(u64{2} << 32);
  args.workspace = pointer_to(u64{3} << 32);
  args.workspace_size = pick(2) << 26;
  return args;
}

}  // namespace tilesmith
