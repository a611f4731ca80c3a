#include "core/format.h"

#include <memory>
#include <utility>

#include "core/formatted.h"

namespace myna {

Series Series::Lazy(std::string name, int64_t rows, int width,
                    std::function<void(MatrixSpan)> load) {
  const auto read = [rows, width, load = std::move(load),
                     all = std::make_shared<std::optional<Table<>>>()](int64_t first,
                                                                       MatrixSpan into) {
    if (!*all) {
      Table<> loaded(rows, width);
      load(loaded.span());
      *all = std::move(loaded);
    }
    into = (*all)->view().middleRows(first, into.rows());
  };
  return {.name = std::move(name), .rows = rows, .width = width, .read = read};
}

Series Series::Unreadable(std::string name, int64_t rows, std::string_view complaint) {
  const std::string message = Formatted("column {} {}. Choose other columns.", name, complaint);
  return {.name = std::move(name),
          .rows = rows,
          .read = [message](int64_t /*first*/, MatrixSpan /*into*/) {
            throw UnreadableError(message);
          }};
}

Series Series::Slice(int64_t first, int64_t count) const {
  return {
      .name = name,
      .rows = count,
      .width = width,
      .read = [whole = read, first](int64_t from, MatrixSpan into) { whole(first + from, into); }};
}

InputError DataSource::Error(std::string_view complaint) const {
  return InputError(Formatted("{} {}", path.string(), complaint));
}

void DataSource::RequireWithinLimit(double bytes) const {
  if (bytes <= size_limit) return;
  throw Error(
      Formatted("unpacks to at least {:.3g} GB, which is past the limit of {:.3g} GB. If that is "
                "right, raise demonstrations.size_limit.",
                bytes / 1e9, size_limit / 1e9));
}

}  // namespace myna
