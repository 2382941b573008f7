#include "generator/tensile/tensile_convolution.hpp"

#include <boost/algorithm/string/case_conv.hpp>

namespace tilesmith {
namespace {

constexpr std::string_view position_names = "WHD";
constexpr std::string_view tap_names = "XYZ";
constexpr i64 largest_side = 1 << 15;  // so that no product of three overflows

bool are_all(std::span<const i64> numbers, i64 value) {
  return std::ranges::all_of(numbers, [&](i64 number) { return number == value; });
}

// "3x5" is 3 high and 5 wide. N leaves a number open.
std::vector<i64> read_numbers(const Node& entry, std::size_t count, i64 least) {
  std::vector<i64> numbers;
  for (const std::string& word : split(entry.single().text(), "xX")) {
    numbers.insert(numbers.begin(), same_word(word, "N") ? left_open : entry.blame([&] {
      return parse_with(integers(least, largest_side), word);
    }));
  }
  if (numbers.size() != count) entry.fail(fmt::format("expected {} numbers, with an x between them", count));
  return numbers;
}

// It must have the letters of `usual`, with those of the positions or taps together and in their order.
std::string read_format(const Node& entry, const std::string& usual) {
  const std::string format = boost::to_upper_copy(entry.single().text());
  if (!std::ranges::is_permutation(format, usual) || format.find(usual.substr(2)) == std::string::npos)
    entry.fail(fmt::format("{} is not a format such as {}", quote(format), usual));
  return format;
}

std::string swapped(std::string format, std::string_view some, std::string_view others) {
  for (char& letter : format) {
    if (const std::size_t at = some.find(letter); at != std::string::npos) {
      letter = others[at];
    } else if (const std::size_t other = others.find(letter); other != std::string::npos) {
      letter = some[other];
    }
  }
  return format;
}

// Replaces the format's letters of a group, which lie together.
std::string with_group(std::string format, std::string_view group, const std::string& letters) {
  const std::size_t first = format.find_first_of(group);
  return format.replace(first, format.find_last_of(group) + 1 - first, letters);
}

}  // namespace

TensileConvolution::TensileConvolution(const Node& type, ConvolutionPass pass) {
  const std::optional<Node> config = type.find("ConvolutionConfig");
  if (!config) type.fail("ConvolutionConfig is missing");
  read_config(*config, pass);
  assign_indices(pass);
  for (std::size_t side = 0; side < given_.filter.size(); ++side) {
    if (given_.pad_start[side] == 0 && given_.pad_end[side] == 0) continue;
    indices_.operands[0].pads.push_back({static_cast<int>(names_.find(position_names[side])),
                                         static_cast<int>(names_.find(tap_names[side])), left_open,
                                         left_open});
  }
}

void TensileConvolution::read_config(const Node& config, ConvolutionPass pass) {
  const std::vector<std::string> known = split(
      "TensorAFormat TensorBFormat TensorDFormat Filter Stride Dilation PadStart PadEnd Spatial GroupCount "
      "PackedSpatialDims PackedFilterDims UnrollOnChannel",
      " ");
  std::map<std::string, Node> entries;
  for (const Node& item : config.items()) {
    for (const Node& entry : item.entries()) {
      const auto key =
          std::ranges::find_if(known, [&](const std::string& name) { return entry.key_is(name); });
      if (key == known.end()) entry.fail_unknown_key(known);
      entries.insert_or_assign(*key, entry);
    }
  }
  const std::size_t sides =
      entries.contains("TensorAFormat") && entries.at("TensorAFormat").single().text().size() == 5 ? 3 : 2;
  const auto format = [&](const char* key, const std::string& usual, const std::string& fallback) {
    return entries.contains(key) && entries.at(key).single().text() != "0"
               ? read_format(entries.at(key), usual)
               : fallback;
  };
  const std::string images = sides == 2 ? "NCHW" : "NCDHW";
  const std::string weights = sides == 2 ? "KCYX" : "KCZYX";
  const bool gives_weights = pass == ConvolutionPass::backward_weights;
  const std::string& of_b = gives_weights ? images : weights;
  formats_[0] = format("TensorAFormat", images, images);
  formats_[1] = format("TensorBFormat", of_b, of_b);
  formats_[2] =
      format("TensorDFormat", gives_weights ? weights : images, gives_weights ? weights : formats_[0]);

  const auto numbers = [&](const char* key, i64 least, i64 fallback) {
    return entries.contains(key) ? read_numbers(entries.at(key), sides, least) : Numbers(sides, fallback);
  };
  given_ = {numbers("Spatial", 1, left_open), numbers("Filter", 1, 1),   numbers("Stride", 1, 1),
            numbers("Dilation", 1, 1),        numbers("PadStart", 0, 0), numbers("PadEnd", 0, 0)};
  const auto flag = [&](const char* key) {
    return !entries.contains(key) || entries.at(key).single().as(booleans());
  };
  packs_taps_ = flag("PackedFilterDims") &&
                (are_all(std::span(given_.dilation).subspan(1), 1) || are_all(given_.filter, 1));
  packs_positions_ = flag("PackedSpatialDims") && are_all(std::span(given_.stride).subspan(1), 1) &&
                     are_all(given_.pad_start, 0) && are_all(given_.pad_end, 0);
  unrolls_channels_ = flag("UnrollOnChannel");
}

// The backward passes are forward ones in which some letters trade their roles.
void TensileConvolution::assign_indices(ConvolutionPass pass) {
  std::string positions;  // the slowest first
  std::string taps;
  for (std::size_t side = given_.filter.size(); side-- > 0;) {
    if (side == 0 || !packs_positions_) positions += position_names[side];
    if (!packs_taps_ || given_.filter[side] != 1 || given_.pad_start[side] != 0 || given_.pad_end[side] != 0)
      taps += tap_names[side];
  }
  auto [a, b, d] = formats_;
  a = with_group(a, position_names, "FS");  // the free indices of the windows, and the summed ones
  char batch = 'N';
  char summed = 'C';
  if (pass == ConvolutionPass::backward_weights) {
    std::swap(positions, taps);
    std::swap(batch, summed);
    b = swapped(with_group(b, position_names, "S"), "C", "K");
    d = with_group(d, tap_names, "F");
  } else {
    b = with_group(b, tap_names, "S");
    d = swapped(with_group(d, position_names, "F"), "C", "K");
  }
  if (pass == ConvolutionPass::backward_data) {
    summed = 'K';
    a = swapped(a, "C", "K");
    d = swapped(d, "C", "K");
  }
  const auto spelt_out = [&](std::string format) {
    for (const auto& [group, letters] : {std::pair("F", positions), std::pair("S", taps)}) {
      if (format.find(group) != std::string::npos) format = with_group(format, group, letters);
    }
    return std::string(format.rbegin(), format.rend());
  };
  names_ = spelt_out(d);
  indices_.result_count = static_cast<int>(names_.size());
  names_ += unrolls_channels_ ? taps + summed : summed + taps;
  for (const auto& [role, format] : {std::pair(0, a), std::pair(1, batch + b)}) {
    for (const char letter : spelt_out(format))
      indices_.operands[role].indices.push_back(static_cast<int>(names_.find(letter)));
  }
  indices_.operands[1].constant_strides[static_cast<int>(names_.find(batch))] = 0;

  // The fastest position and the fastest tap, where the width is contiguous.
  if (formats_[0].back() != 'W') return;
  for (const auto& [letter, stride] :
       {std::pair('W', given_.stride[0]), std::pair('X', given_.dilation[0])}) {
    if (const std::size_t index = names_.find(letter); index != std::string::npos)
      indices_.operands[0].constant_strides[static_cast<int>(index)] = stride;
  }
}

bool TensileConvolution::is_gemm() const {
  return given_.filter == Numbers{1, 1} && are_all(given_.stride, 1) && are_all(given_.dilation, 1) &&
         indices_.operands[0].pads.empty();
}

TensileConvolution::Geometry TensileConvolution::geometry_of(const Node& entry) const {
  Geometry geometry = given_;
  const auto read = [&](Numbers& numbers, std::string_view letters, const char* suffix, i64 least,
                        const Numbers* fallback) {
    for (std::size_t side = 0; side < numbers.size(); ++side) {
      const std::string key = letters[side] + std::string(suffix);
      const std::optional<Node> own = entry.find(key);
      i64 value = own ? own->as(integers(left_open, largest_side)) : left_open;
      if (value != left_open && numbers[side] != left_open && value != numbers[side])
        own->fail(fmt::format("it is {}, but ConvolutionConfig has {}", value, numbers[side]));
      value = std::max(value, numbers[side]);
      numbers[side] = value == left_open && fallback != nullptr ? (*fallback)[side] : value;
      if (numbers[side] < least) entry.fail(fmt::format("{} is missing, or under {}", key, least));
    }
  };
  read(geometry.input, "whd", "", 1, nullptr);
  read(geometry.filter, "xyz", "", 1, nullptr);
  read(geometry.stride, "vu#", "", 1, nullptr);
  read(geometry.dilation, "jl^", "", 1, nullptr);
  read(geometry.pad_start, "qp$", "", 0, nullptr);
  read(geometry.pad_end, "qp$", "_", 0, &geometry.pad_start);
  return geometry;
}

TensileSizes TensileConvolution::sizes(const Node& entry) const {
  const std::vector<std::string> known = split("n c k d h w z y x # u v ^ l j $ p q $_ p_ q_ g count", " ");
  for (const Node& each : entry.entries()) {
    if (!each.key_is_among(known)) each.fail_unknown_key(known);
  }
  std::map<char, i64> extents;
  for (const char letter : {'N', 'C', 'K'}) {
    const std::optional<Node> own = entry.find(std::string{letter});
    if (!own) entry.fail("it needs n, c and k");
    extents[letter] = own->as(integers<i64>(0, largest_size));
  }
  const Geometry geometry = geometry_of(entry);

  // A is a packed array of images.
  const std::vector<int>& in_a = indices_.operands[0].indices;
  const char channel = std::ranges::count(in_a, names_.find('C')) != 0 ? 'C' : 'K';
  std::map<char, i64> strides;
  double next = 1;
  for (const char letter : std::string(formats_[0].rbegin(), formats_[0].rend())) {
    const std::size_t side = position_names.find(letter);
    const char own = letter == 'C' ? channel : letter;
    strides[own] = static_cast<i64>(next);
    next *= static_cast<double>(side != std::string::npos ? geometry.input[side]
                                                          : std::max<i64>(extents[own], 1));
    if (next > static_cast<double>(largest_size)) entry.fail("A would span more than 2^46 elements");
  }
  TensileSizes sizes;
  for (std::size_t side = 0; side < geometry.input.size(); ++side) {
    const i64 room = geometry.input[side] + geometry.pad_start[side] + geometry.pad_end[side] -
                     (geometry.filter[side] - 1) * geometry.dilation[side];
    if (room < 1) entry.fail("the filter is larger than the padded image");
    const i64 unit = strides[position_names[side]];
    extents.try_emplace(position_names[packs_positions_ ? 0 : side], 1).first->second *=
        ceil_div(room, geometry.stride[side]);
    extents[tap_names[side]] = geometry.filter[side];
    strides[position_names[side]] = unit * geometry.stride[side];
    strides[tap_names[side]] = unit * geometry.dilation[side];
    if (given_.pad_start[side] == 0 && given_.pad_end[side] == 0) continue;
    sizes.pad_starts[0].push_back(unit * geometry.pad_start[side]);
    sizes.pad_ends[0].push_back(unit * geometry.pad_end[side]);
  }
  for (const char letter : names_) sizes.extents.push_back(extents.at(letter));
  for (const int index : in_a) sizes.strides[0].push_back(strides.at(names_[index]));
  return sizes;
}

}  // namespace tilesmith
