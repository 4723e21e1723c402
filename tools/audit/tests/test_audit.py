"""Each rule must fail a kernel that breaks it. The vendors' own compilers build these kernels."""

import subprocess

import pytest

from tools.audit.kernels import read_kernels
from tools.audit.rules import faults, gaps
from tools.machine_code.targets import TARGETS

SOURCE = """
#if defined(__HIP__)
#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __shared__ __attribute__((shared))
#define FEW_REGISTERS __attribute__((amdgpu_flat_work_group_size(1024, 1024)))
#define LANE __builtin_amdgcn_workitem_id_x()
#else
#define FEW_REGISTERS __launch_bounds__(1024)
#define LANE threadIdx.x
#endif

template <unsigned, unsigned> struct Banked;
template <unsigned> struct Sg;
struct Unknown;
struct alignas(8) Pair { unsigned a, b; };
extern __shared__ Pair shared[];
#define TABLE(type) reinterpret_cast<type*>(shared)

template <class> __global__ void words(unsigned* io) { io[LANE] = TABLE(unsigned)[io[LANE]]; }
template <class> __global__ void bytes(unsigned* io) { io[LANE] = TABLE(unsigned char)[io[LANE]]; }
template <class> __global__ void merged(unsigned* io) {
  const Pair pair = shared[io[LANE]];
  io[LANE] = pair.a ^ pair.b;
}
template <class> __global__ void no_reads(unsigned* io) { io[LANE] = 0; }
template <class> __global__ void generic(unsigned* io, unsigned** stored) {
  stored[io[0]] = TABLE(unsigned);
  io[LANE] = stored[0][io[LANE]];
}
template <class> __global__ void large(unsigned* io) {
  __shared__ unsigned more[10000];
  more[LANE] = LANE;
  io[LANE] = more[io[LANE]];
}
__global__ void indexed(unsigned* io) {
  unsigned keys[600];
  for (unsigned i = 0; i < io[0]; ++i) keys[i] = io[i];
  io[LANE] = keys[io[LANE]];
}
__global__ void FEW_REGISTERS crowded(volatile unsigned* io) {
  unsigned keys[260];
#pragma unroll
  for (unsigned i = 0; i < 260; ++i) keys[i] = io[LANE];
#pragma unroll
  for (unsigned i = 0; i < 260; ++i) io[LANE] = keys[i];
}

template __global__ void words<Banked<32, 2>>(unsigned*);
template __global__ void words<Banked<32, 4>>(unsigned*);
template __global__ void words<Sg<4>>(unsigned*);
template __global__ void words<Unknown>(unsigned*);
template __global__ void bytes<Banked<32, 2>>(unsigned*);
template __global__ void bytes<Sg<4>>(unsigned*);
template __global__ void merged<Banked<32, 2>>(unsigned*);
template __global__ void no_reads<Sg<4>>(unsigned*);
template __global__ void generic<Banked<32, 2>>(unsigned*, unsigned**);
template __global__ void large<Banked<32, 2>>(unsigned*);
"""

OFFERED = {"banked-32x2": 64 << 10, "sg4": 1 << 10}


@pytest.fixture(scope="module", params=TARGETS)
def target(request):
    return request.param


@pytest.fixture(scope="module")
def kernels(target, tmp_path_factory):
    folder = tmp_path_factory.mktemp(target)
    (folder / "faulty").write_text(SOURCE)
    if target.startswith("sm_"):
        output, command = "faulty.cuda.o", f"nvcc -x cu -fatbin -arch={target}"
    else:
        output = "faulty.co"
        command = f"clang++-19 -x hip --offload-arch={target} -nogpulib -nogpuinc"
        command += " --cuda-device-only --no-gpu-bundle-output -c"
    subprocess.run([*command.split(), "-O3", "faulty", "-o", output], cwd=folder, check=True)
    return {kernel.name: kernel for kernel in read_kernels(folder / output)}


@pytest.mark.parametrize("name", ["words<Banked<32, 2>>", "bytes<Sg<4>>"])
def test_a_sound_kernel_passes(kernels, target, name):
    assert kernels[name].target == target
    assert faults(kernels[name], OFFERED) == []


@pytest.mark.parametrize(
    ("name", "fault"),
    [
        ("indexed", "scratch or local memory"),
        ("crowded", "scratch or local memory"),
        ("bytes<Banked<32, 2>>", "not 4-byte reads"),
        ("merged<Banked<32, 2>>", "not 4-byte reads"),
        ("words<Sg<4>>", "not 1-byte reads"),
        ("words<Unknown>", "no known layout"),
        ("no_reads<Sg<4>>", "no table read"),
        ("generic<Banked<32, 2>>", "cannot follow"),
    ],
)
def test_a_faulty_kernel_fails(kernels, name, fault):
    assert fault in " ".join(faults(kernels[name], OFFERED))


def test_the_instructions_confirm_the_metadata(kernels, target):
    assert kernels["crowded"].private_bytes
    assert kernels["crowded"].private_accesses
    spills = any("spills" in fault for fault in faults(kernels["crowded"], OFFERED))
    assert spills == target.startswith("gfx")


def test_a_shape_fails_only_where_it_is_offered_and_too_large(kernels, target):
    kernel = kernels["words<Banked<32, 4>>"]
    assert faults(kernel, OFFERED) == []
    assert bool(faults(kernel, {"banked-32x4": 128 << 10})) == (target != "sm_90")


def test_a_kernels_own_shared_memory_counts(kernels, target):
    found = " ".join(faults(kernels["large<Banked<32, 2>>"], OFFERED))
    assert ("bytes of shared memory" in found) == (target != "sm_90")


def test_missing_code_fails(kernels):
    assert gaps([*kernels.values()], OFFERED) == []
    assert gaps([*kernels.values()], {"sg2": 1 << 10}) == ["no kernel was found for sg2"]
