// Gives ATen's operators their CUDA kernels. Nearly all run their CPU kernel on mirrored data.
#include <ATen/MemoryOverlap.h>
#include <ATen/ops/scalar_tensor.h>
#include <torch/csrc/Exceptions.h>
#include <torch/library.h>

#include "host_call.hpp"
#include "host_copies.hpp"

namespace warpfuzz::shim {
namespace {

using c10::OperatorHandle;
using torch::jit::Stack;
using Kernel = void(const OperatorHandle&, Stack*);

void wait_for_stream() { C10_CUDA_CHECK(cudaStreamSynchronize(current_stream())); }

// Python would notice a finding only at its next call, which may be some lines later.
void throw_any_finding() {
  if (!python::has_finding()) return;
  const pybind11::gil_scoped_acquire gil;
  if (!python::raise_finding()) return;
  python_error error;
  error.persist();
  throw std::move(error);
}

template <Kernel kernel>
torch::CppFunction as_kernel() {
  return torch::CppFunction::makeFromBoxedFunction<+[](const OperatorHandle& op, Stack* stack) {
    {
      const python::Caller caller;
      kernel(op, stack);
      if (!caller.is_outermost()) return;
    }
    throw_any_finding();
  }>();
}

void run_operator(const OperatorHandle& op, Stack* stack) {
  const bool waits = waits_for_stream(op, torch::jit::last(*stack, op.schema().arguments().size()));
  // In a capture this is the error that a GPU gives.
  if (waits && is_capturing()) wait_for_stream();
  run_on_host(op, stack);
  if (waits) wait_for_stream();
}

void run_in_place(const OperatorHandle& op, Stack* stack) {
  op.redispatchBoxed(c10::DispatchKeySet(c10::DispatchKey::CPU), stack);
}

void refuse(const OperatorHandle& op, Stack* /*stack*/) {
  python::unsupported("the operator " + op.schema().name() + ", which has no kernel for the CPU");
}

// Whether each run of bytes can go as it is. Between device tensors its marks go with it.
bool is_plain_copy(const at::Tensor& to, const at::Tensor& from) {
  if (to.dtype() != from.dtype() || to.sizes() != from.sizes() || to.strides() != from.strides() ||
      to.is_conj() != from.is_conj() || to.is_neg() != from.is_neg() || to.is_meta() ||
      from.is_meta() || to.is_alias_of(from) ||
      at::has_internal_overlap(to) == at::MemOverlap::Yes) {
    return false;
  }
  if (to.is_cuda() && from.is_cuda()) return true;
  if (!from.is_cuda()) return !has_unwritten_copy(from);
  bool has_unwritten = is_capturing();  // It may have by the time that the graph runs.
  for_each_run(from, [&](char* start, size_t /*packed*/, size_t bytes) {
    has_unwritten = has_unwritten || !python::unwritten_ranges(start, bytes).empty();
  });
  return !has_unwritten;
}

void copy(const OperatorHandle& op, Stack* stack) {
  const at::Tensor to = torch::jit::peek(*stack, 0, 3).toTensor();
  const at::Tensor from = torch::jit::peek(*stack, 1, 3).toTensor();
  if (to.is_meta() || to.is_same(from)) return torch::jit::drop(*stack, 2);
  const bool may_go_on = torch::jit::peek(*stack, 2, 3).toBool();
  // CUDA has finished a copy to pageable memory when the call returns.
  const bool waits = to.is_cuda() ? !from.is_cuda() && !may_go_on
                                  : !may_go_on || !python::is_pinned(to.const_data_ptr());
  if (waits && is_capturing()) wait_for_stream();
  if (is_plain_copy(to, from)) {
    torch::jit::drop(*stack, 2);
    in_stream(operation_name(op), [to = unowned(to), from = unowned(from)](const auto& accesses) {
      const auto* source = static_cast<const char*>(from.const_data_ptr());
      for_each_run(to, [&](char* start, size_t /*packed*/, size_t bytes) {
        accesses.copy(start, source + (start - static_cast<const char*>(to.const_data_ptr())),
                      bytes);
      });
    });
  } else {
    run_on_host(op, stack);
  }
  if (waits) return wait_for_stream();
  note_use_of_pinned(to);
  note_use_of_pinned(from);
}

// fill_ with a number, and zero_.
void fill(const OperatorHandle& op, Stack* stack) {
  const at::Scalar value =
      op.schema().arguments().size() == 2 ? torch::jit::pop(*stack).toScalar() : 0;
  const at::Tensor& self = stack->back().toTensor();
  std::string element(self.itemsize(), '\0');
  if (!value.isIntegral(true) || value.toBool()) {
    const at::Tensor one = at::scalar_tensor(value, self.scalar_type());
    element.assign(static_cast<const char*>(one.const_data_ptr()), element.size());
  }
  in_stream(operation_name(op), [self = unowned(self), element](const auto& accesses) {
    for_each_run(self, [&](char* start, size_t /*packed*/, size_t bytes) {
      accesses.repeat(start, bytes, element);
    });
  });
}

// Only a GPU's softmax takes halves and gives floats, and its backward the other way round.
void softmax(const OperatorHandle& op, Stack* stack) {
  c10::IValue& widens = stack->back();
  c10::IValue& input = torch::jit::peek(*stack, 0, 3);
  if (std::exchange(widens, false).toBool()) input = input.toTensor().to(at::kFloat);
  run_on_host(op, stack);
}

void softmax_backward(const OperatorHandle& op, Stack* stack) {
  const at::ScalarType own = torch::jit::peek(*stack, 0, 4).toTensor().scalar_type();
  const at::ScalarType wanted = std::exchange(stack->back(), own).toScalarType();
  run_on_host(op, stack);
  stack->back() = stack->back().toTensor().to(wanted);
}

// Only a GPU transforms halves, and the CPU's kernels do not say that they lack them.
void fft(const OperatorHandle& op, Stack* stack) {
  const at::Tensor& input = torch::jit::peek(*stack, 0, op.schema().arguments().size()).toTensor();
  if (c10::toRealValueType(input.scalar_type()) == at::kHalf)
    python::unsupported("the operator " + op.schema().name() + ", as the CPU has no FFT of halves");
  run_operator(op, stack);
}

bool has_composite_kernel(const OperatorHandle& op) {
  using enum c10::DispatchKey;
  return std::ranges::any_of(std::array{CompositeImplicitAutograd, CompositeExplicitAutograd,
                                        CompositeExplicitAutogradNonFunctional},
                             [&](c10::DispatchKey key) { return op.hasKernelForDispatchKey(key); });
}

}  // namespace

// Python calls it once its own kernels are in place. A fallback for the whole backend would not do:
// composite kernels would beat it, and it would catch the user's operators too.
extern "C" void warpfuzz_torch_register_operators() {
  auto& library =
      *new torch::Library(torch::Library::IMPL, "aten", c10::DispatchKey::CUDA, __FILE__, __LINE__);
  library.impl("copy_", as_kernel<copy>());
  for (const char* name : {"fill_.Scalar", "zero_"}) library.impl(name, as_kernel<fill>());
  for (const char* name : {"_softmax", "_log_softmax"}) library.impl(name, as_kernel<softmax>());
  for (const char* name : {"_softmax_backward_data", "_log_softmax_backward_data"})
    library.impl(name, as_kernel<softmax_backward>());
  for (const char* name :
       {"_fft_c2c", "_fft_c2c.out", "_fft_c2r", "_fft_c2r.out", "_fft_r2c", "_fft_r2c.out"})
    library.impl(name, as_kernel<fft>());
  // These are composite, but would choose kernels that only a GPU has.
  for (const char* name : {"convolution", "_convolution", "convolution_backward"})
    library.impl(name, as_kernel<run_operator>());

  auto& dispatcher = c10::Dispatcher::singleton();
  for (const c10::OperatorName& name : dispatcher.getAllOpNames()) {
    const auto op = name.getNamespace() == "aten" ? dispatcher.findSchema(name) : std::nullopt;
    if (!op || op->hasKernelForDispatchKey(c10::DispatchKey::CUDA)) continue;
    const std::string full_name = c10::toString(name);
    if (op->hasKernelForDispatchKey(c10::DispatchKey::CPU)) {
      library.impl(full_name.c_str(),
                   touches_no_element(op->schema())
                       ? torch::CppFunction::makeFromBoxedFunction<run_in_place>()
                       : as_kernel<run_operator>());
    } else if (!has_composite_kernel(*op)) {
      library.impl(full_name.c_str(), as_kernel<refuse>());
    }
  }
}

// ctypes lets no exception pass, and a graph's operators may throw. Returns the message of one.
extern "C" const char* warpfuzz_torch_launch_graph(cudaGraphExec_t graph) try {
  const python::Caller caller;
  C10_CUDA_CHECK(cudaGraphLaunch(graph, current_stream()));
  return nullptr;
} catch (const std::exception& error) {
  thread_local std::string message;
  const auto* own = dynamic_cast<const c10::Error*>(&error);
  message = own != nullptr ? own->what_without_backtrace() : error.what();
  return message.c_str();
}

}  // namespace warpfuzz::shim
