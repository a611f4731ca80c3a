#include "core/archive.h"

#include <algorithm>
#include <utility>

#include "core/error.h"
#include "core/formatted.h"

namespace myna {
namespace {

template <class T>
std::string TypeName() {
  if constexpr (std::is_same_v<T, char>) return "U8";
  return Formatted("{}{}", std::is_integral_v<T> ? 'I' : 'F', 8 * sizeof(T));
}

std::string Describe(const std::string& type, const std::vector<int64_t>& shape) {
  std::string sizes;
  for (const int64_t size : shape) sizes += Formatted("{}{}", sizes.empty() ? "" : ", ", size);
  return Formatted("{}[{}]", type, sizes);
}

}  // namespace

Archive::Archive(Tensors tensors, std::string source)
    : tensors_(std::make_shared<Tensors>(std::move(tensors))), source_(std::move(source)) {}

Archive Archive::Scope(std::string_view name) const {
  Archive scope = *this;
  scope.prefix_ += Formatted("{}.", name);
  return scope;
}

template <class T>
void Archive::Put(std::string_view name, std::span<const T> values,
                  const std::vector<int64_t>& shape) {
  (*tensors_)[prefix_ + std::string(name)] = {
      .type = TypeName<T>(),
      .shape = shape,
      .bytes = std::string(reinterpret_cast<const char*>(values.data()), values.size_bytes())};
}

template <class T>
void Archive::Get(std::string_view name, std::span<T> values,
                  const std::vector<int64_t>& shape) const {
  const Tensor& tensor = At(name);
  if (tensor.type != TypeName<T>() || tensor.shape != shape ||
      tensor.bytes.size() != values.size_bytes()) {
    throw InputError(Formatted("In {}, {}{} should be {}, but is {}.", source_, prefix_, name,
                               Describe(TypeName<T>(), shape),
                               Describe(tensor.type, tensor.shape)));
  }
  std::ranges::copy(tensor.bytes, reinterpret_cast<char*>(values.data()));
}

void Archive::PutInteger(std::string_view name, int64_t value) {
  Put<int64_t>(name, std::span(&value, 1), {});
}

int64_t Archive::GetInteger(std::string_view name) const {
  int64_t value = 0;
  Get<int64_t>(name, std::span(&value, 1), {});
  return value;
}

void Archive::PutNumber(std::string_view name, double value) {
  Put<double>(name, std::span(&value, 1), {});
}

double Archive::GetNumber(std::string_view name) const {
  double value = 0;
  Get<double>(name, std::span(&value, 1), {});
  return value;
}

void Archive::PutText(std::string_view name, std::string_view text) {
  Put<char>(name, text, {std::ssize(text)});
}

std::string Archive::GetText(std::string_view name) const {
  std::string text(Length(name), '\0');
  Get<char>(name, text, {std::ssize(text)});
  return text;
}

const Tensor& Archive::At(std::string_view name) const {
  const auto found = tensors_->find(prefix_ + std::string(name));
  if (found == tensors_->end()) {
    throw InputError(Formatted("In {}, {}{} is missing.", source_, prefix_, name));
  }
  return found->second;
}

int64_t Archive::Length(std::string_view name) const {
  const Tensor& tensor = At(name);
  // An empty tensor may claim any number of rows.
  return tensor.shape.empty() ? 0 : std::min<int64_t>(tensor.shape[0], std::ssize(tensor.bytes));
}

template void Archive::Put(std::string_view, std::span<const float>, const std::vector<int64_t>&);
template void Archive::Put(std::string_view, std::span<const double>, const std::vector<int64_t>&);
template void Archive::Put(std::string_view, std::span<const int64_t>, const std::vector<int64_t>&);
template void Archive::Get(std::string_view, std::span<float>, const std::vector<int64_t>&) const;
template void Archive::Get(std::string_view, std::span<double>, const std::vector<int64_t>&) const;
template void Archive::Get(std::string_view, std::span<int64_t>, const std::vector<int64_t>&) const;

}  // namespace myna
