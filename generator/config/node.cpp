#include "generator/config/node.hpp"

#include <yaml-cpp/depthguard.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/yaml.h>

#include <boost/algorithm/string/case_conv.hpp>
#include <sstream>
#include <utility>

#include "support/files.hpp"

namespace tilesmith {
namespace {

// At a stray comma, yaml-cpp takes nothing and gives empty documents without end.
class ProgressCheck final : public YAML::EventHandler {
 public:
  static void run(const std::string& text) {
    std::istringstream stream(text);
    YAML::Parser parser(stream);
    for (ProgressCheck check; parser.HandleNextDocument(check);) {
    }
  }

 private:
  using Mark = const YAML::Mark&;
  using Text = const std::string&;

  void OnDocumentStart(Mark mark) override {
    if (std::exchange(last_start_, mark.pos) == mark.pos)
      throw YAML::ParserException(mark, "a stray character");
  }
  void OnDocumentEnd() override {}
  void OnNull(Mark, YAML::anchor_t) override {}
  void OnAlias(Mark, YAML::anchor_t) override {}
  void OnScalar(Mark, Text, YAML::anchor_t, Text) override {}
  void OnSequenceStart(Mark, Text, YAML::anchor_t, YAML::EmitterStyle::value) override {}
  void OnSequenceEnd() override {}
  void OnMapStart(Mark, Text, YAML::anchor_t, YAML::EmitterStyle::value) override {}
  void OnMapEnd() override {}

  int last_start_ = -1;
};

}  // namespace

Node::Node(const YAML::Node& node, Place place, std::string key)
    : node_(std::make_shared<YAML::Node>(node)), place_(std::move(place)), key_(std::move(key)) {}

Node Node::child(const YAML::Node& node, const YAML::Node& marked, std::string key) const {
  const bool has_own_line = !marked.Mark().is_null() && !marked.IsNull();
  Node below(node, {place_.file, has_own_line ? marked.Mark().line + 1 : place_.line}, std::move(key));
  below.repeats_ = repeats_;
  return below;
}

Node Node::keeping_last_repeats(Notes& notes) const {
  Node lenient = *this;
  lenient.repeats_ = &notes;
  return lenient;
}

std::vector<Node> Node::load(const fs::path& file, std::size_t max_bytes) {
  std::string text = read_file(file, max_bytes);
  // YAML lets a lone CR end a line, but yaml-cpp does not.
  if (text.find('\n') == std::string::npos) std::ranges::replace(text, '\r', '\n');
  std::vector<Node> documents;
  try {
    ProgressCheck::run(text);
    for (const YAML::Node& root : YAML::LoadAll(text)) {
      if (!root.IsNull()) documents.push_back({root, {file, root.Mark().line + 1}, ""});
    }
  } catch (const YAML::DeepRecursion& error) {
    throw InputError({file, error.mark.line + 1}, "the YAML nests too deeply");
  } catch (const YAML::Exception& error) {
    const char* const hint = text.find("\n\t") != std::string::npos ? "; indent with spaces, not tabs" : "";
    throw InputError({file, error.mark.line + 1}, "malformed YAML: " + error.msg + hint);
  }
  if (documents.empty()) throw InputError({file, 1}, "the file is empty");
  return documents;
}

bool Node::is_null() const { return node_->IsNull(); }
bool Node::is_map() const { return node_->IsMap(); }
bool Node::is_list() const { return node_->IsSequence(); }

std::string Node::text() const {
  if (!node_->IsScalar()) fail(is_null() ? "the value is missing" : "expected a single value");
  return trimmed(node_->Scalar());
}

std::vector<Node> Node::items() const {
  if (is_null()) return {};
  if (!is_list()) return {*this};
  std::vector<Node> items;
  for (const YAML::Node& item : *node_) {
    const std::string& word = item.Scalar();
    if (!items.empty() && word.size() == 3 && word[0] == '0' &&
        word.find_first_not_of("0123456789") == std::string::npos)
      fail("the list has the item " + word + ": write numbers without thousands separators");
    items.push_back(child(item, item, key_));
  }
  return items;
}

std::vector<Node> Node::choices() const {
  std::vector<Node> all = items();
  if (all.empty()) fail(is_null() ? "the value is missing" : "the list is empty");
  return all;
}

Node Node::single() const { return is_list() && items().size() == 1 ? items()[0] : *this; }

std::vector<Node> Node::pair_choices() const {
  std::vector<Node> all = choices();
  const bool is_flat = is_list() && !all[0].is_list() && parse_integer(all[0].text());
  return is_flat ? std::vector{*this} : all;
}

std::string Node::pair_text() const {
  std::vector<std::string> parts;
  for (const Node& part : choices()) parts.push_back(part.text());
  return fmt::format("{}", fmt::join(parts, "x"));
}

std::vector<Node> Node::entries() const {
  if (is_null()) return {};
  if (!is_map()) fail("expected a mapping of keys to values");
  std::vector<Node> own;
  std::vector<Node> merged;
  std::set<std::string> seen;
  const auto repeats_value = [&](const Node& again) {
    return std::ranges::any_of(own, [&](const Node& first) {
      return first.key_is(again.key_) && first.node_->IsScalar() && again.node_->IsScalar() &&
             first.text() == again.text();
    });
  };
  const auto add = [&](const auto& entry, bool is_own) {
    const Node value = child(entry.second, entry.first, child(entry.first, entry.first, key_).text());
    if (value.key_ == "<<" && !is_own) value.fail("a merged mapping may not merge another");
    if (seen.insert(boost::to_lower_copy(value.key_)).second) {
      (value.key_ == "<<" ? merged : own).push_back(value);
    } else if (is_own && !repeats_value(value)) {
      const auto first = std::ranges::find_if(own, [&](const Node& each) { return each.key_is(value.key_); });
      if (repeats_ == nullptr || first == own.end())
        value.fail("the key is given twice, with different values");
      repeats_->add(value.place_,
                    quote(value.key_) + " is given twice, and keeps its last value, as in Tensile");
      *first = value;
    }
  };
  for (const auto& entry : *node_) add(entry, true);
  for (const Node& source : merged.empty() ? merged : merged[0].choices()) {
    if (!source.is_map()) source.fail("only mappings can be merged");
    for (const auto& entry : *source.node_) add(entry, false);
  }
  return own;
}

std::optional<Node> Node::find(std::string_view name) const {
  for (const Node& entry : entries()) {
    if (entry.key_is(name)) return entry;
  }
  return std::nullopt;
}

void Node::fail(const std::string& cause) const {
  throw InputError(place_, key_.empty() ? cause : quote(key_) + ": " + cause);
}

void Node::fail_unknown_key(const std::vector<std::string>& known) const {
  const std::optional<std::string> nearest = nearest_word(key_, known);
  throw InputError(place_,
                   fmt::format("unknown key {}{}", quote(key_),
                               nearest            ? "; did you mean " + quote(*nearest) + "?"
                               : known.size() < 9 ? fmt::format("; expected {}", fmt::join(known, ", "))
                                                  : "; `tilesmith keys` lists the keys"));
}

}  // namespace tilesmith
