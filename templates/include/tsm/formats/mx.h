// OCP's microscaling formats, among the quantised ones.
#pragma once

#include "tsm/formats/quantised.h"

namespace tsm::quantised {

TSM_FUNCTION constexpr Layout mx_layout(Codes codes) { return {codes, Scale::e8m0, 32, false, false}; }

}  // namespace tsm::quantised
