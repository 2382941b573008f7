#include "generator/families/target.hpp"

#include <stdexcept>

#include "support/text.hpp"

namespace tilesmith {

Target find_target(std::string_view name) {
  static const Target hopper{"sm_90a", 132, 232448};
  if (same_word(name, hopper.name)) return hopper;
  throw std::invalid_argument("the target " + quote(name) + " is not supported; the only one is " +
                              hopper.name);
}

}  // namespace tilesmith
