// cuBLAS, as the peer of the level-3 routines. It is opened only when it is needed.
#pragma once

#include <tilesmith/level3.h>

#include "tools/harness/buffer.hpp"

namespace tilesmith {

std::string cublas_version();  // throws if there is none

class CublasRoutines {
 public:
  explicit CublasRoutines(Device& device);

  // It has no 16-bit routines, and no batches here.
  static bool has(const tsm_level3_args& args);
  void enqueue(const tsm_level3_args& args, Stream stream) const;

 private:
  Buffer workspace_;
  std::shared_ptr<void> handle_;
};

}  // namespace tilesmith
