#pragma once

#include <set>
#include <stdexcept>
#include <string>
#include <vector>

namespace tilesmith {

struct Place {
  std::string file;
  int line = 0;  // 0 for the file as a whole

  std::string text() const { return line == 0 ? file : file + ":" + std::to_string(line); }
};

class InputError : public std::runtime_error {
 public:
  InputError(const Place& place, const std::string& cause)
      : std::runtime_error(place.text() + ": " + cause) {}
};

// Input that is right, but asks for something that is not built. Tensile files lose only that block.
class NotYetSupported : public InputError {
 public:
  NotYetSupported(const Place& place, const std::string& feature)
      : InputError(place, feature + " is not yet supported"), feature_(feature) {}
  const std::string& feature() const { return feature_; }

 private:
  std::string feature_;
};

// Thrown by code that sees a value but not its place, for the reader to turn into one of the above.
class BadValue : public std::runtime_error {
  using std::runtime_error::runtime_error;
};
class UnsupportedValue : public std::runtime_error {
  using std::runtime_error::runtime_error;
};

// What the user should know but need not mend. Each is kept once, at its first place.
class Notes {
 public:
  void add(const Place& place, const std::string& text) {
    if (is_first(text)) lines_.push_back(place.text() + ": " + text);
  }
  bool is_first(const std::string& subject) { return seen_.insert(subject).second; }
  const std::vector<std::string>& lines() const { return lines_; }

 private:
  std::set<std::string> seen_;
  std::vector<std::string> lines_;
};

}  // namespace tilesmith
