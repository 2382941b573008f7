// The C++ types of templates/include/tsm/ that a kernel's template is told to use.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string_view>

#include "runtime/model/problem_type.hpp"
#include "runtime/model/targets.hpp"

namespace tilesmith {

struct Part {
  std::string_view kind;  // the name of a class template
  std::string_view header;
};

// An operand format's part for each way in which a kernel can fetch it, if it has one.
struct OperandParts {
  Part by_copy_engine;  // Hopper's
  Part by_threads;
  Part by_buffer_loads;  // AMD's
  Part by_data_mover;
  Part by_element;
};

const OperandParts& operand_parts(OperandFormat format);

// Whether both operands can be fetched in this way.
bool has_parts(const ProblemType& type, Part OperandParts::*way);

void to_json(nlohmann::json& json, const Part& part);

// `further` are the arguments of its template after the products'.
nlohmann::json scheduler_values(const ProblemType& type, const Target& target,
                                const std::string& further = "");

// Gives the scheduler among a kernel's values the patterns that the kernel takes.
void add_pattern_values(std::string& values, const Tiling& tiling);

}  // namespace tilesmith
