#pragma once

#include "call.hpp"

namespace tileblas {

// Runs a call whose arguments are valid, on the host or on the device, whichever is sure to be the faster.
void run(Call call);

}  // namespace tileblas
