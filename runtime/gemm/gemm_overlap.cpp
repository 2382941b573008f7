#include "runtime/gemm/gemm_overlap.hpp"

namespace tilesmith {
namespace {

enum class Role {
  input,
  elementwise_input,   // each element is read just before that of an output is written
  elementwise_output,  // and so may take its place
  output,              // written before the last input is read
  shared_output,       // the products of a group may have the same
  gradient             // written after all else is done
};

struct Access {
  const char* name;
  Role role;
  Footprint footprint;
  u64 pointers = 0;  // the array to whose entries the address is relative

  bool is_written() const { return role >= Role::elementwise_output; }
  bool meets(const Access& other) const {
    return pointers == other.pointers && overlap(footprint, other.footprint);
  }
};

Access access_to(const char* name, Role role, const Matrix& matrix) {
  return {name, role, matrix.is_null() ? Footprint{} : matrix.footprint(), matrix.pointers};
}

Access operand_access(const GemmCall& call, Side side) {
  Access access = access_to(side == Side::a ? "a" : "b", Role::input, call.operand(side));
  if (call.compressed(side))
    access.footprint = {access.footprint.address, call.compressed(side).contents.bytes};
  return access;
}

// The outputs come first.
template <class Visit>
void for_each_access(const GemmCall& call, const Visit& visit) {
  const auto use = [&](const Access& access) {
    if (!access.footprint.is_empty()) visit(access);
  };
  const auto use_bytes = [&](const char* name, Role role, u64 address, u64 bytes) {
    if (address != 0) use({name, role, {address, static_cast<i64>(bytes)}});
  };
  const tsm::Epilogue& scalars = call.scalars;
  const bool multiplies = call.has_product() && !call.d.is_empty();
  use(access_to("d", Role::elementwise_output, call.d));
  if (!call.reads_e()) use(access_to("e", Role::elementwise_output, call.e));
  const auto use_custom = [&](bool are_outputs) {
    for (std::size_t i = 1; i < call.custom.size(); ++i) {
      const EpilogueGraph::Operand& operand = call.type.epilogue.graph().operands[i];
      const Matrix& matrix = call.custom[i].matrix;
      // Under a gate, twice the rows of a narrower type could have D's very bytes.
      const bool is_like_d = operand.kind == OperandKind::matrix && matrix.inner == call.d.inner;
      const Role role = operand.is_output ? Role::output : is_like_d ? Role::elementwise_input : Role::input;
      if (operand.is_output == are_outputs) use(access_to(operand.name.c_str(), role, matrix));
    }
  };
  use_custom(true);
  if (call.type.quantises_d)
    use_bytes("quantized_d", Role::output, call.quantised_d, call.d_as_tokens().format().bytes());
  use_bytes("amax", Role::shared_output, scalars.amax.address, sizeof(float));
  use_bytes("workspace", Role::shared_output, call.workspace, multiplies ? call.workspace_bytes : 0);
  use(access_to("bias_gradient", Role::gradient, call.gradient));
  for (const Side side : both_sides) {
    if (multiplies || call.sums_rows_of(side)) use(operand_access(call, side));
  }
  if (call.d.is_empty()) return;
  for (const Region& indices : call.index_regions())
    use_bytes(indices.name, Role::input, indices.address, indices.bytes);
  use(access_to("c", Role::elementwise_input, call.c));
  if (call.reads_e()) use(access_to("e", Role::elementwise_input, call.e));
  use_custom(false);
  use(access_to("bias", Role::input, call.bias.values));
  for (const Vector& vector : call.scale_vectors) use(access_to(vector.name, Role::input, vector.values));
  const u64 factor_bytes = bytes_of(factor_type(call.type.output));
  use_bytes("alpha_on_device", Role::input, scalars.alpha.on_device.address, factor_bytes);
  use_bytes("beta_on_device", Role::input, scalars.beta.on_device.address, factor_bytes);
  for (const auto& [name, scale] : {std::pair{"scale_a", scalars.scale_a ? scalars.scale_a : call.a.scale},
                                    {"scale_b", scalars.scale_b ? scalars.scale_b : call.b.scale},
                                    {"scale_c", scalars.scale_c},
                                    {"scale_d", scalars.scale_d}}) {
    use_bytes(name, Role::input, scale.address, sizeof(float));
  }
}

bool may_overlap(const GemmCall& call, const Access& written, const Access& other) {
  if (written.role == Role::elementwise_output && other.role == Role::elementwise_input)
    return written.footprint.coincides_with(other.footprint);
  const std::string_view summed = call.gradient_of == TSM_OPERAND_A   ? "a"
                                  : call.gradient_of == TSM_OPERAND_B ? "b"
                                                                      : "d";
  return written.role == Role::gradient && !other.is_written() && other.name != summed;
}

}  // namespace

void require_no_overlap(const GemmCall& call) {
  std::array<Access, 5 + most_epilogue_outputs> outputs;
  std::size_t count = 0;
  for_each_access(call, [&](const Access& access) {
    for (const Access& written : std::span(outputs).first(count)) {
      if (written.meets(access) && !may_overlap(call, written, access))
        refuse_argument(std::string(written.name) + " overlaps " + access.name);
    }
    if (access.is_written()) outputs.at(count++) = access;
  });
}

void require_no_overlap_between(std::span<const GemmCall* const> groups) {
  struct Entry {
    Access access;
    std::size_t group;
  };
  std::vector<Entry> entries;
  for (std::size_t group = 0; group < groups.size(); ++group)
    for_each_access(*groups[group], [&](const Access& access) { entries.push_back({access, group}); });
  std::ranges::stable_sort(entries, {}, [](const Entry& entry) {
    return std::pair(entry.access.pointers, entry.access.footprint.address);
  });

  // A sweep over the addresses. Very many interleaved blocks would make it quadratic, so it has a bound.
  i64 comparisons_left = (1 << 16) + 64 * std::ssize(entries);
  std::array<std::vector<const Entry*>, 2> open;  // those read, and those written
  for (const Entry& entry : entries) {
    const Access& access = entry.access;
    bool is_repeat = false;
    for (std::vector<const Entry*>& earlier : std::span(open).last(access.is_written() ? 2 : 1)) {
      comparisons_left -= std::ssize(earlier);
      std::erase_if(earlier, [&](const Entry* other) {
        return other->access.pointers != access.pointers ||
               other->access.footprint.end() <= access.footprint.address;
      });
      for (const Entry* other : earlier) {
        if (access.role == Role::shared_output && std::string_view(access.name) == other->access.name) {
          is_repeat = is_repeat || access.footprint.end() <= other->access.footprint.end();
        } else if (other->group != entry.group && access.meets(other->access)) {
          refuse_argument(std::string(access.name) + " of group " + std::to_string(entry.group) +
                          " overlaps " + other->access.name + " of group " + std::to_string(other->group));
        }
      }
    }
    if (comparisons_left < 0) return;
    if (!is_repeat) open[access.is_written() ? 1 : 0].push_back(&entry);
  }
}

}  // namespace tilesmith
