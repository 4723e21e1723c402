// The catalog, and the kernels that serve every layout.
#include "kernels/describe.hpp"
#include "kernels/hash_key.hpp"
#include "kernels/keystream.hpp"

namespace casemate::kernels::CASEMATE_TARGET {
namespace {

template <class Stride, class Tuned>
Kernel<SpanArgument> hash_kernel() {
  return describe<SpanArgument, hash_spans<Stride, Tuned>>(Tuned::threads);
}

// A template, so that a compiler never sees what its target must not have.
template <bool OnCpu, bool WithMatrix>
Catalog catalog_for() {
  Catalog catalog;
  catalog.layouts = {banked_32x4(), banked_32x2(), banked_64x1()};
  if constexpr (OnCpu) catalog.layouts.push_back(banked_1x1());
  for (const LayoutKernels& layout : sliced_layouts()) catalog.layouts.push_back(layout);

  catalog.hash.integer = hash_kernel<IntegerStride, IntegerTuning>();
  if constexpr (WithMatrix) catalog.hash.matrix = hash_kernel<MatrixStride, MatrixHashTuning>();
  catalog.make_hash_key =
      describe<HashKeyArgument, make_hash_key<Sg<4>>>(hash_key_threads, Sg<4>::image_bytes);
  catalog.save_run_ivs = describe<RunIvsArgument, save_run_ivs<edge_threads>>(edge_threads);
  catalog.xor_keystream = describe<XorArgument, xor_keystream<edge_threads>>(edge_threads);
  return catalog;
}

}  // namespace

Catalog make_catalog() { return catalog_for<target::on_cpu, target::may_have_bit_matrix>(); }

}  // namespace casemate::kernels::CASEMATE_TARGET
