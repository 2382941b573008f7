#include "generator/config/contraction_keys.hpp"

#include <regex>

#include "generator/config/codecs.hpp"

namespace tilesmith {
namespace {

template <class Value, class Access>
Key<ContractionProblem> contraction_key(const std::string& name, const char* meaning,
                                        const Codec<Value>& codec, Access access) {
  return {name, meaning, field<ContractionProblem, Value>(codec, access), {}, nullptr};
}

// The groups of the pattern, if all of a short text matches it.
std::optional<std::vector<std::string>> groups_in(std::string_view text, const std::regex& pattern) {
  std::match_results<std::string_view::const_iterator> match;
  if (text.size() > 256 || !std::regex_match(text.begin(), text.end(), match, pattern)) return std::nullopt;
  return std::vector<std::string>(match.begin() + 1, match.end());
}

// Items with spaces between them.
template <class List, class Item>
Codec<List> spaced(const char* legal, const char* absent, const Codec<Item>& item) {
  return {legal,
          [=](std::string_view text) -> std::optional<List> {
            List list;
            for (const std::string& word :
                 same_word(text, absent) ? std::vector<std::string>{} : split(text, " ")) {
              const std::optional<Item> value = item.parse(word);
              const std::size_t before = list.size();
              if (value) list.insert(list.end(), *value);
              if (list.size() == before) return std::nullopt;
            }
            return list;
          },
          [=](const List& list) {
            std::vector<std::string> words;
            words.reserve(list.size());
            for (const auto& each : list) words.push_back(item.text(each));
            return list.empty() ? absent : fmt::format("{}", fmt::join(words, " "));
          }};
}

Codec<std::array<std::string, 3>> einsums() {
  using Terms = std::array<std::string, 3>;
  return {"such as `ijk,kl->ijl`, with up to 12 letters a tensor",
          [](std::string_view text) -> std::optional<Terms> {
            static const std::regex pattern("([A-Za-z]{0,12}) *, *([A-Za-z]{0,12}) *-> *([A-Za-z]{0,12})");
            const auto terms = groups_in(text, pattern);
            if (!terms) return std::nullopt;
            for (const char index : terms->at(2)) {
              if (std::ranges::count(terms->at(2), index) > 1)
                throw BadValue(fmt::format("{} stands twice in the result", index));
            }
            return Terms{terms->at(0), terms->at(1), terms->at(2)};
          },
          [](const Terms& terms) { return fmt::format("{},{}->{}", terms[0], terms[1], terms[2]); }};
}

Codec<std::pair<char, i64>> named_extents() {
  using Named = std::pair<char, i64>;
  return {"",
          [](std::string_view text) -> std::optional<Named> {
            const std::optional<i64> extent =
                text.size() > 2 && is_index_name(text.substr(0, 1)) && text[1] == '='
                    ? integers<i64>(0, largest_size).parse(text.substr(2))
                    : std::nullopt;
            return extent ? std::optional(Named{text[0], *extent}) : std::nullopt;
          },
          [](const Named& named) { return fmt::format("{}={}", named.first, named.second); }};
}

Codec<std::pair<std::string, std::string>> named_indices() {
  using Named = std::pair<std::string, std::string>;
  return {"",
          [](std::string_view text) -> std::optional<Named> {
            static const std::regex pattern("([A-Za-z_][A-Za-z_0-9]*)=([A-Za-z]{0,12})");
            const auto parts = groups_in(text, pattern);
            return parts ? std::optional(Named{parts->at(0), parts->at(1)}) : std::nullopt;
          },
          [](const Named& named) { return named.first + "=" + named.second; }};
}

Codec<char> index_names() {
  return {"",
          [](std::string_view text) { return is_index_name(text) ? std::optional(text[0]) : std::nullopt; },
          [](const char& index) { return std::string{index}; }};
}

Codec<ZeroPad> zero_pads() {
  return {
      "",
      [](std::string_view text) -> std::optional<ZeroPad> {
        static const std::regex pattern("([A-Za-z])([A-Za-z])/([0-9]{1,13})/([0-9]{1,13})");
        const auto parts = groups_in(text, pattern);
        if (!parts) return std::nullopt;
        return ZeroPad{parts->at(0)[0], parts->at(1)[0], std::stoll(parts->at(2)), std::stoll(parts->at(3))};
      },
      [](const ZeroPad& pad) { return fmt::format("{}{}/{}/{}", pad.free, pad.summed, pad.start, pad.end); }};
}

Codec<contraction::Copies> copy_sets() {
  std::vector<std::pair<contraction::Copies, std::vector<std::string>>> spellings;
  for (const std::string& name : split("none A B AB D AD BD ABD", " "))
    spellings.emplace_back(spellings.size(), std::vector{name});
  return words(spellings);
}

}  // namespace

bool is_index_name(std::string_view name) {
  return name.size() == 1 && ((name[0] >= 'a' && name[0] <= 'z') || (name[0] >= 'A' && name[0] <= 'Z'));
}

Key<ContractionProblem> extent_key(char index) {
  const auto parse = [index](std::string_view text) -> Setter<ContractionProblem> {
    return [index, extent = parse_with(integers<i64>(0, largest_size), text)](ContractionProblem& problem) {
      problem.extents[index] = extent;
    };
  };
  return {{index}, "", {"", parse, nullptr}, {}, nullptr};
}

template <>
const std::vector<Key<ContractionProblem>>& keys_of<ContractionProblem>() {
  static const auto keys = [] {
    using P = ContractionProblem;
    std::vector all{
        contraction_key("Einsum",
                        "A block with this key is for contractions. A tensor's last index is its fastest",
                        einsums(), &P::einsum),
        contraction_key(
            "Extents", "Of the indices. An index's letter is also a key, with its extent as the value",
            spaced<std::map<char, i64>>("such as `i=8 j=16`", "none", named_extents()), &P::extents),
        contraction_key("DataType", "Of A and B", data_types(), &P::input),
        contraction_key("DestDataType", "Of C and D", or_else("usual", data_types()), &P::output)};
    for (int role = 0; role < contraction::roles; ++role) {
      all.push_back(contraction_key(
          fmt::format("Strides{}", "ABCD"[role]), "One for each of its indices",
          spaced<std::vector<i64>>("such as `64 0 1`", "packed", integers<i64>(0, largest_size)),
          [role](auto& p) -> auto& { return p.strides[role]; }));
    }
    for (int role = 0; role < 2; ++role) {
      const auto named = [&](const char* stem) { return std::string(stem) + "AB"[role]; };
      all.insert(
          all.end(),
          {contraction_key(
               named("Mirror"), "The indices that run backwards in it",
               spaced<std::string>("such as `x y`", "none", index_names()),
               [role](auto& p) -> auto& { return p.mirrored[role]; }),
           contraction_key(
               named("ZeroPad"),
               "A free index and a summed one, and the padding before and after them in elements of memory",
               spaced<std::vector<ZeroPad>>("such as `wx/1/1 hy/16/16`", "none", zero_pads()),
               [role](auto& p) -> auto& { return p.pads[role]; }),
           contraction_key(
               named("ComplexConjugate"), "Conjugates it, if it is complex",
               booleans(), [role](auto& p) -> auto& { return p.conjugated[role]; })});
    }
    all.insert(
        all.end(),
        {contraction_key("Offset", "Elements by which every tensor starts past an aligned address",
                         integers<i64>(0, 4096), &P::offset),
         contraction_key("Alpha", "The factor of the sum", reals(), &P::alpha),
         contraction_key("Beta", "The factor of C", reals(), &P::beta),
         contraction_key("AlphaImag", "Its imaginary part, in a complex type", reals(), &P::alpha_imag),
         contraction_key("BetaImag", "Likewise", reals(), &P::beta_imag),
         contraction_key("DeviceScalars", "Alpha and beta lie on the device", booleans(), &P::device_scalars),
         contraction_key("CEqualD", "C is D itself", booleans(), &P::c_equals_d),
         contraction_key("ActivationType",
                         "Applied last, with arguments of 2. `dgelu` and `drelu` are not supported",
                         names_of<tsm::Activation>(), &P::activation),
         contraction_key(
             "Epilogue",
             "[Expressions](contractions.md#epilogues) that take the place of C and the activation",
             epilogue_definitions(), &P::epilogue),
         contraction_key(
             "EpilogueIndices",
             "Of its tensors. Otherwise `per_m` has the result's indices that only A has, `per_n` "
             "those that only B has, and the others all",
             spaced<std::map<std::string, std::string>>("such as `bias=hd before=dhb`", "usual",
                                                        named_indices()),
             &P::epilogue_indices),
         contraction_key("Copies", "`check` copies just these tensors, if the call can run so",
                         or_else("auto", copy_sets()), &P::copies),
         contraction_key(
             "Indexed", "Whether its kernels gather and scatter, where they can. `auto` takes the faster way",
             or_else("auto", booleans()), &P::indexed),
         contraction_key("WorkspaceBytes", "The most that the call gets",
                         or_else("all", integers<i64>(0, largest_size)), &P::workspace_bytes),
         contraction_key("MaxMultiprocessors", "The call uses no more than these; 0 for all",
                         integers(0, 4096), &P::max_multiprocessors)});
    return all;
  }();
  return keys;
}

}  // namespace tilesmith
