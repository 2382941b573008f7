// What a multistage kernel's operand is made from. Most kinds need only their own argument.
#pragma once

#include "tsm/arguments.h"

namespace tsm {

struct OperandOf {
  const Product& product;
  const Operand& own;

  TSM_FUNCTION operator const Operand&() const { return own; }  // NOLINT(google-explicit-constructor)
};

}  // namespace tsm
