// Every kernel, for every layout. Compiled once for the CPU and once for the GPU.
#include "kernels/catalog.hpp"
#include "kernels/ecb.hpp"
#include "kernels/edge.hpp"
#include "kernels/hash_key.hpp"
#include "kernels/inspect.hpp"
#include "kernels/spans.hpp"

namespace casemate::kernels::CASEMATE_TARGET {
namespace {

template <class Argument, void (*Function)(Argument)>
Kernel<Argument> describe(unsigned threads, std::size_t shared_bytes) {
  return {target::entry<Argument, Function>(), threads, shared_bytes};
}

template <class Layout, class Stride, class Tuned>
Kernel<SpanArgument> ctr_kernel() {
  return describe<SpanArgument, ctr_spans<Layout, Stride, Tuned>>(Tuned::threads,
                                                                  Layout::image_bytes);
}

template <class Stride, class Tuned>
Kernel<SpanArgument> hash_kernel() {
  return describe<SpanArgument, hash_spans<Stride, Tuned>>(Tuned::threads, 0);
}

template <class Layout>
LayoutKernels kernels_of(const char* name) {
  constexpr std::size_t bytes = Layout::image_bytes;
  LayoutKernels kernels{
      name,
      Layout::banks,
      bytes,
      describe<EcbArgument, ecb<Layout, Direction::encrypt>>(EcbTuning<Layout>::threads, bytes),
      describe<EcbArgument, ecb<Layout, Direction::decrypt>>(EcbTuning<Layout>::threads, bytes),
      ctr_kernel<Layout, NoStride, CtrTuning>(),
      {ctr_kernel<Layout, IntegerStride, IntegerTuning>(), {}},
      describe<EdgeArgument, edge<Layout>>(edge_threads, bytes),
      describe<InspectArgument, inspect<Layout>>(InspectArgument::lanes, bytes),
  };
  if constexpr (target::may_have_bit_matrix) {
    kernels.seal.matrix = ctr_kernel<Layout, MatrixStride, MatrixSealTuning>();
  }
  return kernels;
}

// A template, so that a GPU's compiler never sees the kernels that it must not have.
template <bool OnCpu, bool WithMatrix>
Catalog catalog_for() {
  Catalog catalog;
  catalog.layouts = {kernels_of<Banked<32, 4>>("banked-32x4"),
                     kernels_of<Banked<32, 2>>("banked-32x2"),
                     kernels_of<Banked<64, 1>>("banked-64x1"), kernels_of<Sg4>("sg4")};
  // On a GPU this shape would be the plain table, which leaks through bank conflicts.
  if constexpr (OnCpu) catalog.layouts.push_back(kernels_of<Banked<1, 1>>("banked-1x1"));
  catalog.hash.integer = hash_kernel<IntegerStride, IntegerTuning>();
  if constexpr (WithMatrix) catalog.hash.matrix = hash_kernel<MatrixStride, MatrixHashTuning>();
  catalog.make_hash_key =
      describe<HashKeyArgument, make_hash_key>(hash_key_threads, hash_key_shared_bytes);
  return catalog;
}

}  // namespace

Catalog make_catalog() { return catalog_for<target::on_cpu, target::may_have_bit_matrix>(); }

}  // namespace casemate::kernels::CASEMATE_TARGET
