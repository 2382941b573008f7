// Runs a call on the device, wherever its matrices are.
#pragma once

#include "device.hpp"

namespace tileblas {

// What a call copies to the device and back, in all.
double copied_bytes(const Call& call);

// The caller has the device's turn. A call that does not fit its memory is cut until it does.
void run_on_device(Device& device, const Call& call);

}  // namespace tileblas
