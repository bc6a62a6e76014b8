#include "host_call.hpp"

#include <ATen/MemoryOverlap.h>
#include <ATen/ops/zeros.h>

#include <set>

namespace warpfuzz::shim {
namespace {

using c10::IValue;
using torch::jit::Stack;

constexpr c10::DispatchKeySet kCpuKeys(c10::DispatchKey::CPU);

class HostCall {
 public:
  HostCall(const c10::OperatorHandle& op, Stack arguments)
      : op_(op), arguments_(std::move(arguments)) {
    for (size_t i = 0; i < arguments_.size(); ++i) {
      host_.push_back(
          map_tensors(arguments_[i], [&](const at::Tensor& each) { return add(each, i); }));
      if (host_[i].isDevice()) host_[i] = at::Device(at::kCPU);
      if (schema().arguments()[i].name() == "generator")
        host_[i] = host_generator_for(host_[i].toOptional<at::Generator>());
    }
    if (op_.hasTag(at::Tag::pointwise) || is_copy()) refuse_overlaps();
  }

  void download(const python::Accesses& accesses) {
    for (Operand& operand : operands_) {
      if (operand.use == Use::kOverwritten) continue;
      if (operand.is_mirrored) operand.download(accesses);
      if (operand.is_mirrored && operand.use != Use::kUnchecked) operand.find_unwritten();
    }
  }

  void check() const {
    for (const Operand& operand : operands_) {
      if (operand.use == Use::kComputed)
        operand.report_unwritten(name_of_use(schema(), operand.index));
    }
  }

  void compute(c10::DispatchKeySet keys = kCpuKeys) {
    const c10::impl::ExcludeDispatchKeyGuard no_autocast(c10::autocast_dispatch_keyset);
    const Stack marks = keys == kCpuKeys ? move_marks() : Stack();
    try {
      op_.redispatchBoxed(keys, &host_);
    } catch (const c10::NotImplementedError& error) {
      python::unsupported("the operator " + schema().name() +
                          ", as the CPU lacks this form of it: " + error.what_without_backtrace());
    }
    for (size_t i = 0; i < host_.size(); ++i) {
      if (schema().returns()[i].alias_info() != nullptr) continue;
      map_tensors(host_[i], [&](const at::Tensor& values) {
        results_.push_back({{},
                            values.resolve_conj().resolve_neg(),
                            marks.empty() ? at::Tensor() : marks[i].toTensor(),
                            origin_});
        return values;
      });
    }
  }

  // In a capture, the operands do not hold their values yet, and the CPU's kernel may refuse those
  // that they do hold. PyTorch's meta kernels need none.
  void compute_shapes() {
    const Stack given = host_;
    try {
      return compute();
    } catch (const c10::Error&) {
      host_.clear();
    }
    auto next = operands_.begin();
    for (const IValue& argument : given) {
      host_.push_back(map_tensors(argument, [&](const at::Tensor& values) {
        Operand& operand = *next++;
        if (operand.is_mirrored) operand.data = values.to(at::kMeta);
        return operand.data;
      }));
    }
    compute(c10::DispatchKeySet(c10::DispatchKey::Meta));
  }

  // Gives the outputs their shapes and their memory, and returns the operator's results.
  Stack place_results() {
    for (const Operand& operand : operands_) {
      if (operand.is_written && operand.data.sizes() != operand.original.sizes())
        set_layout(operand.original, operand.data.sizes(), packed_strides(operand.data));
    }
    Stack results;
    auto next = results_.begin();
    for (size_t i = 0; i < host_.size(); ++i) {
      const c10::AliasInfo* alias = schema().returns()[i].alias_info();
      results.push_back(
          alias != nullptr ? argument_with(*alias)
                           : map_tensors(host_[i], [&](const at::Tensor& values) {
                               if (values.layout() != at::kStrided || values.is_quantized() ||
                                   values.is_nested())
                                 python::unsupported(schema().name() +
                                                     ", as the virtual GPU has only dense tensors");
                               return next++->original =
                                          empty_strided(values.sizes(), packed_strides(values),
                                                        values.scalar_type());
                             }));
    }
    return results;
  }

  void upload(const python::Accesses& accesses) const {
    for (const Operand& operand : operands_) {
      if (operand.is_written) operand.upload(accesses);
    }
    for (const Mirror& result : results_) result.upload(accesses);
  }

  // The same call on the same memory, with the values that it holds by then.
  std::function<void(const python::Accesses&)> replay() const {
    Stack arguments;
    for (const IValue& argument : arguments_) {
      // A scalar on the CPU is a kernel's argument, and so keeps the value that it has now.
      arguments.push_back(map_tensors(argument, [&](const at::Tensor& each) {
        if (each.is_cuda() || each.dim() != 0) return unowned(each);
        return is_copy() ? each : each.clone();
      }));
    }
    std::vector<at::Tensor> places;
    for (const Mirror& result : results_) places.push_back(unowned(result.original));
    return [op = op_, arguments, places](const python::Accesses& accesses) {
      HostCall call(op, arguments);
      call.download(accesses);
      call.check();
      call.compute();
      for (size_t i = 0; i < places.size(); ++i) call.results_.at(i).original = places[i];
      call.upload(accesses);
    };
  }

 private:
  struct Operand : Mirror {
    size_t index;
    Use use;
    bool is_written;
    bool is_mirrored;
  };

  const c10::FunctionSchema& schema() const { return op_.schema(); }

  bool is_copy() const { return schema().name() == "aten::copy_"; }

  // The CPU's kernel would, but each mirror has memory of its own.
  void refuse_overlaps() const {
    for (const Operand& output : operands_) {
      if (!output.is_written) continue;
      for (const Operand& other : operands_)
        at::assert_no_partial_overlap(output.original, other.original);
    }
  }

  at::Tensor add(const at::Tensor& tensor, size_t index) {
    TORCH_CHECK(tensor.is_cuda() || may_be_on_cpu(schema(), index, tensor),
                "Expected all tensors to be on the same device, but found at least two devices, "
                "cuda:0 and ",
                tensor.device(), "! (in the argument ", schema().arguments()[index].name(), " of ",
                schema().name(), ")");
    // The CPU's side of a copy is touched in the stream's order too.
    Operand& operand =
        operands_.emplace_back(Operand{{tensor, tensor},
                                       index,
                                       use_of(schema(), index, arguments_),
                                       is_written(schema(), index, arguments_),
                                       tensor.is_cuda() || (is_copy() && !tensor.is_meta())});
    if (operand.is_mirrored) operand.make_room();
    return operand.data;
  }

  IValue argument_with(const c10::AliasInfo& alias) const {
    const auto& all = schema().arguments();
    const auto found = std::ranges::find_if(all, [&](const c10::Argument& argument) {
      return argument.alias_info() != nullptr && *argument.alias_info() == alias;
    });
    return arguments_.at(found - all.begin());
  }

  // An operator that only moves elements is also run on their marks. Returns its results.
  Stack move_marks() {
    const auto source = std::ranges::find_if(operands_, [](const Operand& operand) {
      return operand.use == Use::kMoved && operand.unwritten.defined();
    });
    origin_ = source != operands_.end() ? source->origin : nullptr;
    for (Operand& operand : operands_) {
      if (operand.use == Use::kComputed) operand.unwritten.reset();
      operand.origin = origin_;
    }
    if (source == operands_.end()) return update_marks();
    Stack marks;
    auto next = operands_.begin();
    for (size_t i = 0; i < host_.size(); ++i) {
      marks.push_back(map_tensors(host_[i], [&](const at::Tensor& values) {
        Operand& operand = *next++;
        if (operand.use == Use::kComputed) return values;
        if (!operand.unwritten.defined()) operand.unwritten = at::zeros(values.sizes(), at::kBool);
        return operand.unwritten;
      }));
      if (schema().arguments()[i].name() == "value" && marks[i].isScalar()) marks[i] = false;
    }
    op_.redispatchBoxed(kCpuKeys, &marks);
    return marks;
  }

  // An update by index passes the marks of its first argument on to its result.
  Stack update_marks() {
    if (operands_.empty()) return {};
    const Operand& self = operands_.front();
    if (self.use != Use::kUpdated || !self.unwritten.defined()) return {};
    const at::Tensor marks = marks_after_update(schema(), self.unwritten, host_);
    for (Operand& operand : operands_) {
      if (operand.is_written) operand.unwritten = marks;
    }
    return {marks};
  }

  c10::OperatorHandle op_;
  Stack arguments_;
  Stack host_;  // The CPU kernel's arguments, and then its results.
  std::vector<Operand> operands_;
  std::vector<Mirror> results_;
  const void* origin_ = nullptr;
};

}  // namespace

void run_on_host(const c10::OperatorHandle& op, Stack* stack) {
  HostCall call(op, torch::jit::pop(*stack, op.schema().arguments().size()));
  // A capture runs nothing, but must learn the shapes of the results.
  const bool is_captured = is_capturing();
  if (is_captured) {
    call.download({});
    call.compute_shapes();
  } else {
    in_stream(operation_name(op), [&](const auto& accesses) { call.download(accesses); });
    call.check();
    call.compute();
  }
  for (IValue& result : call.place_results()) stack->push_back(std::move(result));
  in_stream(
      operation_name(op),
      is_captured ? call.replay() : [&](const auto& accesses) { call.upload(accesses); });
}

const char* operation_name(const c10::OperatorHandle& op) {
  static std::mutex mutex;
  static auto& names = *new std::set<std::string>;
  const std::lock_guard lock(mutex);
  return names.insert("the operator " + op.schema().name()).first->c_str();
}

}  // namespace warpfuzz::shim
