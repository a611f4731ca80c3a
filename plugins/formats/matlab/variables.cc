#include "plugins/formats/matlab/variables.h"

#include <matio.h>
#include <algorithm>
#include <map>
#include <memory>
#include <numeric>
#include <utility>

#include "core/formatted.h"
#include "plugins/common/storage/numpy_arrays.h"

namespace myna {
namespace {

using Owner = std::shared_ptr<matvar_t>;

// The library reports faults only through its log.
thread_local std::string fault;

void RequireNoFault() {
  if (!fault.empty()) throw std::runtime_error(std::exchange(fault, ""));
}

double Count(const matvar_t& array) {
  return array.dims == nullptr
             ? 0
             : std::accumulate(array.dims, array.dims + array.rank, 1.0, std::multiplies());
}

// Returns the members of a structure or cell array, element by element.
std::span<matvar_t* const> MembersOf(const matvar_t& array) {
  if (array.data == nullptr || (array.class_type != MAT_C_STRUCT && array.class_type != MAT_C_CELL))
    return {};
  return {static_cast<matvar_t* const*>(array.data),
          static_cast<size_t>(Count(array)) *
              (array.class_type == MAT_C_CELL ? 1 : Mat_VarGetNumberOfFields(&array))};
}

double Bytes(const matvar_t& array) {
  double bytes = sizeof(double) * Count(array);
  for (const matvar_t* member : MembersOf(array)) bytes += member != nullptr ? Bytes(*member) : 0;
  return bytes;
}

Variable VariableOf(const Owner& owner, const matvar_t& array, const std::string& name) {
  static const std::map<matio_classes, std::string> kTypes{
      {MAT_C_DOUBLE, "=f8"}, {MAT_C_SINGLE, "=f4"}, {MAT_C_INT8, "=i1"},  {MAT_C_UINT8, "=u1"},
      {MAT_C_INT16, "=i2"},  {MAT_C_UINT16, "=u2"}, {MAT_C_INT32, "=i4"}, {MAT_C_UINT32, "=u4"},
      {MAT_C_INT64, "=i8"},  {MAT_C_UINT64, "=u8"}};
  Variable variable{.name = name, .shape = {}, .load = {}, .labels = {}};
  if (array.dims != nullptr) variable.shape.assign(array.dims, array.dims + array.rank);
  const auto found = kTypes.find(array.class_type);
  if (found == kTypes.end() || array.isComplex != 0 || array.data == nullptr) return variable;
  const NumpyType type(found->second);
  if (static_cast<double>(array.nbytes) < Count(array) * static_cast<double>(type.size()))
    throw std::runtime_error(Formatted("{} has fewer numbers than its shape says.", name));
  char* bytes = static_cast<char*>(array.data);
  variable.load = [owner, type, bytes](std::span<double> values) { type.Convert(bytes, values); };
  if (array.class_type != MAT_C_INT64 && array.class_type != MAT_C_UINT64) return variable;
  variable.labels = [owner, bytes, count = static_cast<size_t>(Count(array))] {
    std::vector<std::string> labels(count);
    for (size_t i = 0; i < count; ++i) labels[i].assign(bytes + (8 * i), 8);
    return labels;
  };
  return variable;
}

void Gather(const Owner& owner, const matvar_t& array, const std::string& name,
            std::vector<Variable>& all) {
  const std::span<matvar_t* const> members = MembersOf(array);
  const bool text = std::ranges::all_of(members, [](const matvar_t* member) {
    return member == nullptr || member->class_type == MAT_C_CHAR;
  });
  if (text) {
    all.push_back(VariableOf(owner, array, name));
    return;
  }
  const size_t fields = array.class_type == MAT_C_CELL ? 1 : Mat_VarGetNumberOfFields(&array);
  for (size_t k = 0; k < members.size(); ++k) {
    if (members[k] == nullptr) continue;
    const size_t element = (k / fields) + 1;
    std::string path;
    if (array.class_type == MAT_C_STRUCT) {
      path = Formatted("{}{}/{}", name, members.size() > fields ? Formatted("({})", element) : "",
                       Mat_VarGetStructFieldnames(&array)[k % fields]);
    } else if (members[k]->class_type == MAT_C_STRUCT) {
      path = Formatted("{}{{{}}}", name, element);
    } else {
      const size_t last = name.rfind('/') + 1;
      path = Formatted("{}{{{}}}/{}", name.substr(0, last), element, name.substr(last));
    }
    Gather(owner, *members[k], path, all);
  }
}

}  // namespace

std::vector<Variable> ReadVariables(const DataSource& source) {
  fault.clear();
  Mat_LogInitFunc("myna", [](int level, const char* message) {
    if (level <= MATIO_LOG_LEVEL_WARNING && fault.empty()) fault = message;
  });
  if (!source.head.starts_with("MATLAB"))
    throw source.Error("is not a MAT-file of version 5 or later. Save it with -v7.");
  const std::unique_ptr<mat_t, decltype(&Mat_Close)> file(
      Mat_Open(source.path.c_str(), MAT_ACC_RDONLY), Mat_Close);
  if (!file) throw std::runtime_error("it cannot be opened as a MAT-file.");
  double bytes = 0;
  while (const Owner header{Mat_VarReadNextInfo(file.get()), Mat_VarFree})
    source.RequireWithinLimit(bytes += Bytes(*header));
  RequireNoFault();
  Mat_Rewind(file.get());
  std::vector<Variable> all;
  while (const Owner variable{Mat_VarReadNext(file.get()), Mat_VarFree}) {
    RequireNoFault();
    // The one with no name holds the insides of objects.
    if (variable->name != nullptr && variable->name[0] != '\0')
      Gather(variable, *variable, variable->name, all);
  }
  RequireNoFault();
  return all;
}

}  // namespace myna
