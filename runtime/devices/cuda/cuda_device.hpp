#pragma once

#include "runtime/devices/device.hpp"

struct CUctx_st;

namespace tilesmith {

// An NVIDIA GPU, used through its primary context: the one that the CUDA runtime and PyTorch use.
class CudaDevice final : public Device {
 public:
  // Without an ordinal: the calling thread's current GPU, else the first.
  explicit CudaDevice(std::optional<int> ordinal);
  ~CudaDevice() override;
  CudaDevice(const CudaDevice&) = delete;
  CudaDevice& operator=(const CudaDevice&) = delete;

  // Neither opens a GPU.
  static int count();
  static std::string name_of(int ordinal);

  // Makes the device's context current for its lifetime, and leaves the caller's as it was.
  class Scope {
   public:
    explicit Scope(const CudaDevice& device);
    ~Scope();
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;

   private:
    bool pushed_ = false;
  };

  const DeviceInfo& info() const override { return info_; }
  void* allocate(std::size_t bytes) override;
  void release(void* memory) override;
  void fill(void* memory, unsigned char value, std::size_t bytes) override;
  void copy(void* to, const void* from, std::size_t bytes, Stream stream) override;
  std::unique_ptr<LoadedKernel> load(const Kernel& kernel, const std::filesystem::path& library_folder,
                                     const Table& table) override;
  tsm::TensorMap encode(const TensorDescription& tensor) override;

  std::unique_ptr<LoadedKernel> load_code(const Kernel& kernel, const std::string& code) const;

 private:
  int device_ = 0;
  CUctx_st* context_ = nullptr;
  DeviceInfo info_;
};

}  // namespace tilesmith
