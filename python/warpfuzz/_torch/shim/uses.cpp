#include "uses.hpp"

#include <algorithm>

namespace warpfuzz::shim {
namespace {

// Each list has a space before and after each name.
constexpr std::string_view kMovers =
    " _index_put_impl_ _stack cat channel_shuffle copy_ flip gather index index_copy index_copy_ "
    "index_fill_ index_select masked_fill_ masked_scatter_ masked_select narrow_copy pixel_shuffle "
    "pixel_unshuffle put_ roll scatter scatter_ take tril tril_ triu triu_ where ";
// The arguments of those that say where elements go.
constexpr std::string_view kSelectors = " condition index indices mask ";
constexpr std::string_view kOverwriters =
    " bernoulli_ cauchy_ copy_ exponential_ fill_ geometric_ log_normal_ normal_ random_ uniform_ "
    "zero_ ";
constexpr std::string_view kUpdatersByIndex =
    " index_add index_add_ index_reduce index_reduce_ scatter_add scatter_add_ scatter_reduce "
    "scatter_reduce_ ";
// These take tables and padded batches, and read only the parts that they are told to.
constexpr std::string_view kPartialReaders =
    " _ctc_loss _ctc_loss_backward _embedding_bag _embedding_bag_forward_only ";

bool is_in(std::string_view list, std::string_view name) {
  for (size_t at = 0; (at = list.find(name, at + 1)) != std::string_view::npos;) {
    if (list[at - 1] == ' ' && list[at + name.size()] == ' ') return true;
  }
  return false;
}

std::string_view plain_name(const c10::FunctionSchema& schema) {
  return std::string_view(schema.name()).substr(std::string_view("aten::").size());
}

// As in addmm with a beta of zero.
bool ignores_self(const c10::FunctionSchema& schema, at::ArrayRef<c10::IValue> arguments) {
  const auto beta = schema.argumentIndexWithName("beta");
  return beta && arguments[*beta].isScalar() && arguments[*beta].toScalar().equal(0) &&
         schema.argumentIndexWithName("alpha");
}

// A convolution's input serves only its weight's gradient, and the other way round. So
// torch.nn.grad passes an empty tensor for the shape of the one that is not needed.
bool gives_only_shape(const c10::FunctionSchema& schema, size_t index,
                      at::ArrayRef<c10::IValue> arguments) {
  return plain_name(schema) == "convolution_backward" && (index == 1 || index == 2) &&
         !arguments.back().toBoolList().get(2 - index);
}

}  // namespace

Use use_of(const c10::FunctionSchema& schema, size_t index, at::ArrayRef<c10::IValue> arguments) {
  const c10::Argument& argument = schema.arguments()[index];
  const std::string_view name = plain_name(schema);
  if (argument.is_out() || (index == 0 && is_in(kOverwriters, name))) return Use::kOverwritten;
  if (is_in(kMovers, name))
    return is_in(kSelectors, argument.name()) ? Use::kComputed : Use::kMoved;
  if (index == 0 && is_in(kUpdatersByIndex, name)) return Use::kUpdated;
  if (gives_only_shape(schema, index, arguments)) return Use::kUnchecked;
  // Some kernels get their outputs among their inputs.
  if (index == 0 ? ignores_self(schema, arguments) : is_written(argument)) return Use::kUnchecked;
  return is_in(kPartialReaders, name) ? Use::kUnchecked : Use::kComputed;
}

at::Tensor marks_after_update(const c10::FunctionSchema& schema, const at::Tensor& marks,
                              at::ArrayRef<c10::IValue> arguments) {
  const auto includes = schema.argumentIndexWithName("include_self");
  if (!includes || arguments[*includes].toBool()) return marks;
  const int64_t axis = arguments[1].toInt();
  const at::Tensor index = arguments[2].toTensor().to(at::kLong);
  return plain_name(schema).starts_with("index_") ? marks.index_fill(axis, index, false)
                                                  : marks.scatter(axis, index, false);
}

// The schemas of batch norm do not say that it writes its running statistics.
bool is_written(const c10::Argument& argument) {
  return (argument.alias_info() != nullptr && argument.alias_info()->isWrite()) ||
         is_in(" running_mean running_var ", argument.name());
}

bool is_written(const c10::FunctionSchema& schema, size_t index,
                at::ArrayRef<c10::IValue> arguments) {
  const c10::Argument& argument = schema.arguments()[index];
  if (!argument.name().starts_with("running_")) return is_written(argument);
  const auto training = schema.argumentIndexWithName("training");
  return is_written(argument) && !plain_name(schema).ends_with("_backward") &&
         (!training || arguments[*training].toBool());
}

bool touches_no_element(const c10::FunctionSchema& schema) {
  const c10::AliasInfo* alias =
      schema.returns().empty() ? nullptr : schema.returns()[0].alias_info();
  return (alias != nullptr && !alias->isWrite()) || is_in(" is_set_to set_ ", plain_name(schema));
}

bool may_be_on_cpu(const c10::FunctionSchema& schema, size_t index, const at::Tensor& tensor) {
  const c10::Argument& argument = schema.arguments()[index];
  return plain_name(schema) == "copy_" || (tensor.dim() == 0 && !is_written(argument)) ||
         (is_in(" _index_put_impl_ index ", plain_name(schema)) && argument.name() == "indices") ||
         is_in(" input_lengths target_lengths ", argument.name());
}

bool waits_for_stream(const c10::OperatorHandle& op, at::ArrayRef<c10::IValue> arguments) {
  const std::string_view name = plain_name(op.schema());
  if (is_in(" _index_put_impl_ index ", name)) {
    bool waits = false;
    map_tensors(arguments[1], [&](const at::Tensor& indices) {
      waits |= indices.scalar_type() == at::kBool || (!indices.is_cuda() && indices.dim() != 0);
      return indices;
    });
    return waits;
  }
  if (const auto size = op.schema().argumentIndexWithName("output_size");
      size && name == "repeat_interleave") {
    return arguments[*size].isNone();
  }
  return op.hasTag(at::Tag::dynamic_output_shape) || op.hasTag(at::Tag::data_dependent_output);
}

std::string name_of_use(const c10::FunctionSchema& schema, size_t index) {
  if (plain_name(schema) == "_local_scalar_dense") return "item()";
  return "the operator " + schema.name() + ", in its argument \"" +
         schema.arguments()[index].name() + '"';
}

c10::IValue map_tensors(const c10::IValue& value,
                        c10::function_ref<at::Tensor(const at::Tensor&)> replace) {
  if (value.isTensor()) return value.toTensor().defined() ? replace(value.toTensor()) : value;
  if (!value.isTensorList() && !value.isOptionalTensorList()) return value;
  c10::impl::GenericList list = value.toList().copy();
  for (size_t i = 0; i < list.size(); ++i) list.set(i, map_tensors(list.get(i), replace));
  return list;
}

}  // namespace warpfuzz::shim
