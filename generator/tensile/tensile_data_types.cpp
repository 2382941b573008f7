#include "generator/tensile/tensile_data_types.hpp"

#include <regex>

namespace tilesmith {
namespace {

class TypeKeys {
 public:
  TypeKeys(const Node& node, TypeCodes codes) : node_(node), codes_(codes) {}

  // A pair of 8-bit floats gives its first, or its second.
  std::optional<DataType> find(const char* key, bool takes_second = false) const {
    const std::optional<Node> entry = node_.find(key);
    if (!entry) return std::nullopt;
    std::string name = name_in(entry->single());
    if (std::smatch parts; std::regex_match(name, parts, pair_))
      name = parts.str(takes_second ? 2 : 1) + parts.str(3);
    return entry->blame([&] {
      if (std::regex_match(name, narrower_)) throw UnsupportedValue(name);
      return parse_with(data_types(), is_in_fours(name) ? "i8" : name);
    });
  }

  // The same for the floats that can be codes; `none` for any other type.
  std::optional<Codes> find_codes(const char* key, bool takes_second) const {
    const std::optional<Node> entry = node_.find(key);
    if (!entry) return std::nullopt;
    static const Codec<Codes> floats = words<Codes>({{Codes::e2m1, {"f4", "float4"}},
                                                     {Codes::e2m3, {"f6", "float6"}},
                                                     {Codes::e3m2, {"b6", "bfloat6"}},
                                                     {Codes::e4m3, {"f8", "float8"}},
                                                     {Codes::e5m2, {"b8", "bfloat8"}}});
    const std::string name = name_in(entry->single());
    const bool is_pair = name.size() == 4 && floats.parse(name.substr(0, 2)) && floats.parse(name.substr(2));
    return floats.parse(is_pair ? name.substr(takes_second ? 2 : 0, 2) : name).value_or(Codes::none);
  }

  bool is_in_fours() const { return is_in_fours(name_in(node_.find("DataType")->single())); }

  [[noreturn]] void refuse(const char* key) const {
    const Node entry = node_.find(key).value();
    throw NotYetSupported(entry.place(), fmt::format("{} {}", key, quote(entry.single().text())));
  }

 private:
  static bool is_in_fours(const std::string& name) {
    return same_word(name, "4xi8") || same_word(name, "int8x4") || name == "5";
  }

  // Both Tensiles meant FNUZ by the 8-bit floats that they numbered first.
  std::string name_in(const Node& entry) const {
    static const std::vector<std::string> names = split("i64 x f8n b8n f8b8n b8f8n f8 b8 f8b8 b8f8", " ");
    const i64 index = parse_integer(entry.text()).value_or(0) - (codes_ == TypeCodes::classic ? 8 : 9);
    const bool is_known = codes_ != TypeCodes::unknown && index >= (codes_ == TypeCodes::classic ? 1 : 0);
    return is_known && index < std::ssize(names) ? names[index] : entry.text();
  }

  const Node& node_;
  TypeCodes codes_;
  static inline const std::regex pair_{"(f8|b8)(f8|b8)(n?)", std::regex::icase};
  static inline const std::regex narrower_{"([fb][468]){2}|i4|int4|e8|b?float[46]|19|[2-9][0-9]",
                                           std::regex::icase};
};

DataType multiplied_type(const TypeKeys& keys, const char* own_key, bool is_b) {
  const DataType shared = keys.find("DataType", is_b).value();
  const DataType own = keys.find(own_key, is_b).value_or(shared);
  if (own != shared && own != partner_of(shared)) keys.refuse(own_key);
  return own;
}

// An operand with MX scales, or of a float under 8 bits, is a quantised one.
QuantisedKeys read_quantised(const Node& node, const TypeKeys& keys, Side side) {
  const std::string name = side == Side::a ? "A" : "B";
  Codes codes = Codes::none;
  for (const std::string& key : {std::string("DataType"), "MacDataType" + name, "DataType" + name})
    codes = keys.find_codes(key.c_str(), side == Side::b).value_or(codes);
  const std::optional<Node> block = node.find("MXBlock" + name);
  if (block && block->is_list()) throw NotYetSupported(block->place(), "a list as " + block->key());
  const i64 block_k = block ? block->as(integers<i64>(0, 1 << 20)) : 0;
  if (block_k == 0)
    return codes == Codes::none || bits_of(codes) == 8 ? QuantisedKeys{} : QuantisedKeys{codes, ScaleBlock{}};
  if (codes == Codes::none) throw NotYetSupported(block->place(), block->key() + " with this type");

  const std::optional<Node> scale = node.find("DataTypeMXS" + name);
  const auto type = words<ScaleType>({{ScaleType::e8m0, {"E8"}}, {ScaleType::e4m3, {"F8"}}})
                        .parse(scale ? scale->single().text() : "E8");
  if (!type) keys.refuse(("DataTypeMXS" + name).c_str());
  return {codes, ScaleBlock{1, block_k}, type};
}

// bf16 holds every such value.
void read_beside_quantised(const TypeKeys& keys, Problem& problem) {
  problem.input = DataType::bf16;
  for (const Side side : both_sides) {
    if (problem.quantisation(side)) continue;
    const std::string name = side == Side::a ? "A" : "B";
    std::optional<DataType>& stored = side == Side::a ? problem.input_a : problem.input_b;
    for (const std::string& key : {"DataType" + name, "MacDataType" + name, std::string("DataType")}) {
      if (!stored) stored = keys.find(key.c_str(), side == Side::b);
    }
    if (is_float16(stored.value())) problem.input = *std::exchange(stored, std::nullopt);
  }
}

void read_inputs(const Node& node, const TypeKeys& keys, Problem& problem) {
  problem.quantised_a = read_quantised(node, keys, Side::a);
  problem.quantised_b = read_quantised(node, keys, Side::b);
  if (problem.is_quantised()) return read_beside_quantised(keys, problem);
  problem.input = multiplied_type(keys, "MacDataTypeA", false);
  const DataType right = multiplied_type(keys, "MacDataTypeB", true);

  const DataType stored_a = keys.find("DataTypeA").value_or(problem.input);
  const DataType stored_b = keys.find("DataTypeB", true).value_or(right);
  if (stored_b != right && (right != problem.input || stored_b == partner_of(problem.input)))
    throw NotYetSupported(node.place(), "converting B to another 8-bit float than A's, or from it");
  if (stored_a != problem.input) problem.input_a = stored_a;
  if (stored_b != problem.input) problem.input_b = stored_b;

  const DataType math = keys.find("F32XdlMathOp").value_or(DataType::f32);
  if (math != DataType::f32 && math != DataType::tf32) keys.refuse("F32XdlMathOp");
  if (problem.input == DataType::f32) problem.input = math;
}

}  // namespace

void read_data_types(const Node& node, TypeCodes codes, TensileType& type, Notes& notes) {
  if (!node.find("DataType")) throw InputError(node.place(), "DataType is missing");
  const TypeKeys keys(node, codes);
  Problem& problem = type.problem;
  read_inputs(node, keys, problem);
  if (problem.is_quantised())
    notes.add(
        node.place(),
        "without an MX instruction for them, operands with MX scales or under 8 bits are multiplied as " +
            name_of(problem.input));
  type.is_packed_in_fours = keys.is_in_fours();
  if (type.is_packed_in_fours)
    notes.add(node.place(),
              "4xi8 runs as i8 with four times the K; an operand whose K is strided is not interleaved");

  // Tensile's D has the type of its inputs.
  problem.output = keys.find("DestDataType");
  if (!problem.output && (is_fp8(problem.input) || is_integer(problem.input)) && !type.is_packed_in_fours)
    problem.output = keys.find("DataType");

  if (bits_of(keys.find("ComputeDataType").value_or(DataType::f32)) < 32)
    notes.add(node.find("ComputeDataType")->place(), "ComputeDataType is widened to f32");
  const std::optional<Node> wide = node.find("HighPrecisionAccumulate");
  if (bits_of(problem.input) < 32 && !(wide && wide->single().as(booleans())))
    notes.add(node.place(), "sums have 32 bits even without HighPrecisionAccumulate");
  if (problem.amax && keys.find("DataTypeAmaxD").value_or(DataType::f32) != DataType::f32)
    keys.refuse("DataTypeAmaxD");
}

}  // namespace tilesmith
