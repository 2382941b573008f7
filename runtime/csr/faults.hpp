#pragma once

#include "runtime/csr/operand.hpp"

namespace tilesmith::csr {

// Reads the indices around a fault, to say what they are and should be.
std::string describe_fault(const Operand& matrix, tsm::csr::Fault fault, Device& device, Stream stream);

}  // namespace tilesmith::csr
