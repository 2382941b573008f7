#pragma once

#include "runtime/model/contraction/route.hpp"

namespace tilesmith::contraction {

// A rough time on an H200. It asks no library, so that the generator knows which products a call will make.
double microseconds_of(const Route& route, const Contraction& whole);
double microseconds_of_copy(double bytes);
double microseconds_of_windows(const Contraction& whole, Role role, double copy_bytes);  // beside that

}  // namespace tilesmith::contraction
