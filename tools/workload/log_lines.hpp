#pragma once

#include "tools/workload/call_list.hpp"

namespace tilesmith {

// The calls in one line of a cuBLASLt, hipBLASLt, TunableOp or tilesmith log: none for a line of such a log
// that is no call, and nothing for any other line. Throws BadValue for a call that cannot be read. A file's
// last line may lack its end.
std::optional<std::vector<Call>> calls_in_line(std::string line, bool is_ended);

}  // namespace tilesmith
