// What the readers of all logs share. Vendors add and drop fields between releases, so they are read by name.
#pragma once

#include <map>

#include "generator/config/problem.hpp"

namespace tilesmith {

// Keys and values are in lower case. Everything here throws BadValue.
class Fields {
 public:
  // From words such as "rows=320", or pairs such as "m: 768".
  Fields(std::string_view text, std::string_view separators, char equals);
  Fields() = default;

  void set(const std::string& key, const std::string& value) { values_[key] = value; }
  bool has(const std::string& key) const { return values_.contains(key); }
  std::string text(const std::string& key, const char* fallback = nullptr) const;
  i64 number(const std::string& key, std::optional<i64> fallback = std::nullopt) const;

 private:
  std::map<std::string, std::string> values_;
};

// Any of the vendors' spellings.
DataType logged_type(const std::string& name);

// Call this when the sizes and transposes are set. What is packed stays unsaid, so that repeats merge.
void set_storage(Problem& problem, Storage Problem::*operand, std::optional<i64> ld,
                 std::optional<i64> stride = std::nullopt);

// Likewise for the types.
void set_types(Problem& problem, DataType a, DataType b, DataType d, bool allows_tf32);

}  // namespace tilesmith
