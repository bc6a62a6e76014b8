// What an operator of ATen does with each of its arguments.
#pragma once

#include <ATen/core/dispatch/Dispatcher.h>

#include "shim.hpp"

namespace warpfuzz::shim {

// What becomes of an argument's unwritten elements.
enum class Use {
  kComputed,     // They are a finding.
  kMoved,        // They stay unwritten, wherever they go.
  kUpdated,      // They stay unwritten at their places in the result, unless it replaces them.
  kUnchecked,    // The operator need not read them all, and what it writes counts as written.
  kOverwritten,  // It reads none.
};

Use use_of(const c10::FunctionSchema& schema, size_t index, at::ArrayRef<c10::IValue> arguments);
// Which elements of the result are unwritten, given those of an argument that is kUpdated.
at::Tensor marks_after_update(const c10::FunctionSchema& schema, const at::Tensor& marks,
                              at::ArrayRef<c10::IValue> arguments);
bool is_written(const c10::Argument& argument);
// The same for one call, in which batch norm may only read its running statistics.
bool is_written(const c10::FunctionSchema& schema, size_t index,
                at::ArrayRef<c10::IValue> arguments);
// Whether it looks only at layouts, so that the CPU's kernel can take device tensors as they are.
bool touches_no_element(const c10::FunctionSchema& schema);
// Whether a GPU would take this CPU tensor among the arguments.
bool may_be_on_cpu(const c10::FunctionSchema& schema, size_t index, const at::Tensor& tensor);
// Whether on a GPU the host would wait for the stream, to learn a value or a shape.
bool waits_for_stream(const c10::OperatorHandle& op, at::ArrayRef<c10::IValue> arguments);
// Such as `the operator aten::sum, in its argument "self"`.
std::string name_of_use(const c10::FunctionSchema& schema, size_t index);

// `value`, with each defined tensor in it replaced.
c10::IValue map_tensors(const c10::IValue& value,
                        c10::function_ref<at::Tensor(const at::Tensor&)> replace);

}  // namespace warpfuzz::shim
