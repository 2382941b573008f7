// The BLAS that the program would have used.
#pragma once

#include "call.hpp"

namespace tileblas {

bool host_has(const Call& call);
void run_on_host(const Call& call);

}  // namespace tileblas
