#include "runtime/gemm/gemm_call.hpp"

#include "runtime/formats/tokens.hpp"

namespace tilesmith {

bool GemmCall::has_terms_beyond_bias() const {
  return scale_vectors[0].is_used() || scalars.activation != tsm::Activation::none || !e.is_null() ||
         scalars.amax || scalars.scale_d;
}

bool GemmCall::changes_nothing() const {
  const bool keeps_c = !(scalars.beta.value != tsm::c64{1, 0}) && !scalars.scale_c && !has_fused_terms();
  return d.is_empty() || (!has_product() && keeps_c && c.address == d.address && c.pointers == d.pointers);
}

QuantisedMatrix GemmCall::d_as_tokens() const {
  return {token_contents(shape.n, d.inner, d_batches()), "quantized_d"};
}

tsm::Epilogue GemmCall::epilogue() const {
  tsm::Epilogue epilogue = scalars;
  epilogue.m = shape.m;
  epilogue.n = shape.n;
  epilogue.c = c.as_output();
  epilogue.d = d.as_output();
  epilogue.e = e.as_output();
  epilogue.bias = bias.as_argument();
  std::ranges::transform(scale_vectors, epilogue.scale_vectors, &Vector::as_argument);
  // The product's term is left out, and not multiplied by factors that may be infinite or NaN.
  if (!has_product()) epilogue.alpha = {};
  return epilogue;
}

tsm::Routing GemmCall::routing_argument(bool kernel_gathers) const {
  tsm::Routing argument = routing;
  argument.experts = static_cast<int>(type.routed ? shape.batch : 0);
  if (kernel_gathers) {
    argument.gathered = b.gathered;
    argument.b = {b.address};
    argument.row_stride = {b.ld};
  }
  return argument;
}

std::array<Region, 2> GemmCall::index_regions() const {
  const auto region = [](const char* name, const tsm::Indices& indices, i64 count, bool is_constant) {
    return Region{name, indices.data.address, static_cast<u64>(indices ? bytes_of(indices, count) : 0), false,
                  is_constant};
  };
  return {region("ends", routing.ends, routing.first_expert + shape.batch, routing.is_constant),
          region("gather", b.gathered.sources, shape.n, false)};
}

std::string GemmCall::scale_axes() const {
  std::string axes;
  for (const Vector& vector : scale_vectors)
    axes += !vector.is_used() ? "" : vector.axis == tsm::Axis::m ? "m" : "n";
  return scalars.alpha.on_device && !axes.empty() ? axes + "a" : axes;
}

EpilogueFields GemmCall::fields() const {
  return {.output = type.output,
          .scales = scale_axes(),
          .reads_c = reads_c(),
          .has_device_beta = static_cast<bool>(scalars.beta.on_device),
          .has_scale_c = static_cast<bool>(scalars.scale_c),
          .bias = bias.is_used() ? std::optional(bias.axis) : std::nullopt,
          .e = e.is_null() ? std::nullopt : std::optional(e.type),
          .activation = scalars.activation,
          .scales_d = scalars.scale_d || scalars.amax,
          .quantises_d = type.quantises_d};
}

EpilogueOperand GemmCall::epilogue_operand(int index) const {
  const EpilogueGraph& graph = type.epilogue.graph();
  const auto scale = index - (std::ssize(graph.operands) - std::ssize(graph.source.scales));
  if (index == 0) return {d};
  if (scale >= 0 && graph.source.scales[scale] == 'a')
    return {{scalars.alpha.on_device.address, factor_type(type.output)}};
  if (scale >= 0) return {scale_vectors.at(scale).values};
  if (epilogue_kind == EpilogueKind::custom) return custom[index];
  const std::string& name = graph.operands[index].name;
  if (name == "beta")
    return {{scalars.beta.on_device.address, factor_type(type.output)}, scalars.beta.value.re};
  if (name == "scale_c") return {{scalars.scale_c.address, DataType::f32}};
  if (name == "p0" || name == "p1") return {{}, name == "p0" ? scalars.p0 : scalars.p1};
  return {name == "c" ? c : name == "e" ? e : bias.values};
}

GemmCall GemmCall::part(const Shape& start, const Shape& size) const {
  GemmCall part = *this;
  part.cut_to(start, size);
  const Range m{start.m, part.shape.m};
  const Range n{start.n, part.shape.n};
  const Range batch{start.batch, part.shape.batch};
  if (type.routed) {
    part.routing.first_expert += static_cast<int>(start.batch);
    part.routing.first_column += static_cast<int>(start.n);
  }
  part.compressed_a.first_batch += start.batch;
  part.compressed_b.first_batch += start.batch;
  part.compressed_a.first_row += start.m;
  part.compressed_b.first_row += start.n;
  for (Matrix* matrix : {&part.c, &part.e}) *matrix = matrix->block(m, n, batch);
  const auto cut = [&](Vector& vector) {
    vector.values = vector.values.block(vector.axis == tsm::Axis::m ? m : n, {0, 1}, batch);
  };
  cut(part.bias);
  std::ranges::for_each(part.scale_vectors, cut);
  for (std::size_t i = 1; i < custom.size(); ++i) {
    const EpilogueGraph::Operand& operand = type.epilogue.graph().operands[i];
    const Range rows = operand.is_half ? Range{0, shape.m / 2} : m;
    const Range inner = operand.kind == OperandKind::scalar  ? Range{0, 1}
                        : operand.kind == OperandKind::per_n ? n
                                                             : rows;
    part.custom[i].matrix =
        custom[i].matrix.block(inner, operand.kind == OperandKind::matrix ? n : Range{0, 1}, batch);
  }
  return part;
}

std::array<Region, 4> GemmCall::operand_regions() const {
  const auto input = [&](const char* name, Side side) {
    Region region = operand(side).region(name, false);
    if (compressed(side))
      std::tie(region.address, region.bytes) = std::pair(compressed(side).address, compressed(side).bytes());
    if (!has_product() && !sums_rows_of(side)) region.bytes = 0;
    return region;
  };
  if (!indexing) return {input("A", Side::a), input("B", Side::b), d.region("D", true), c.region("C", false)};
  Region of_c = indexing->d.region("C", false);
  of_c.address += c.address - d.address;
  return {indexing->a.region("A", false), indexing->b.region("B", false), indexing->d.region("D", true),
          reads_c() ? of_c : c.region("C", false)};
}

void GemmCall::allow(Enqueue& enqueue, u64 bytes_of_workspace) const {
  if (!enqueue.checks_memory()) return;
  const std::array<Region, 4> operands = operand_regions();
  const std::array matrices{&a, &b, &d, &c};
  for (std::size_t i = 0; i < operands.size(); ++i) enqueue.allow(operands[i], *matrices[i]);
  for (const Region& region : further_regions()) enqueue.allow(region);
  if (bytes_of_workspace > 0) enqueue.allow({"workspace", workspace, bytes_of_workspace, true});
}

std::vector<Region> GemmCall::further_regions() const {
  std::vector<Region> all;
  std::ranges::copy(index_regions(), std::back_inserter(all));
  all.push_back(e.region("E", !reads_e()));
  all.push_back(gradient.region("the bias gradient", true));
  all.push_back(bias.values.region("bias", false));
  for (const Vector& vector : scale_vectors) all.push_back(vector.values.region("a vector of scales", false));
  for (std::size_t i = 1; i < custom.size(); ++i) {
    const EpilogueGraph::Operand& operand = type.epilogue.graph().operands[i];
    all.push_back(indexing && !custom[i].matrix.is_null()
                      ? indexing->terms[i].region(operand.name.c_str(), operand.is_output)
                      : custom[i].matrix.region(operand.name.c_str(), operand.is_output));
  }
  const u64 factor_bytes = bytes_of(factor_type(type.output));
  all.push_back({"alpha", scalars.alpha.on_device.address, factor_bytes, false});
  all.push_back({"beta", scalars.beta.on_device.address, factor_bytes, false});
  for (const tsm::Global<float> scale :
       {scalars.scale_a, scalars.scale_b, scalars.scale_c, scalars.scale_d, a.scale, b.scale}) {
    all.push_back({"a scale", scale.address, sizeof(float), false});
  }
  all.push_back({"amax", scalars.amax.address, sizeof(float), true});
  return all;
}

}  // namespace tilesmith
