#pragma once

#include <string>

namespace tilesmith {

// The id of the GPU whose memory this is; empty for host memory. It loads and starts no driver.
std::string device_holding(const void* memory);

}  // namespace tilesmith
