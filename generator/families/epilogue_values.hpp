#pragma once

#include "runtime/model/epilogues/epilogue.hpp"

namespace tilesmith {

// Adds what templates/epilogues/ need to a kernel's JSON. Nothing of the user's text is among it.
void add_epilogue_values(std::string& values, EpilogueKernel kernel, const Epilogue& compiled = {});
void add_indexed_epilogue(std::string& values);

}  // namespace tilesmith
