#include "core/format.h"

#include <boost/algorithm/string/case_conv.hpp>
#include <fstream>
#include <memory>
#include <system_error>
#include <utility>

#include "core/formatted.h"
#include "core/impostors.h"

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
  Series part{
      .name = name,
      .rows = count,
      .width = width,
      .read = [whole = read, first](int64_t from, MatrixSpan into) { whole(first + from, into); },
      .columns = columns,
      .image = image};
  if (first == 0 && count == rows) part.labels = labels;
  return part;
}

DataSource DataSource::Open(const std::filesystem::path& path, double size_limit) {
  DataSource source{.path = path,
                    .extension = boost::to_lower_copy(path.extension().string()),
                    .head = "",
                    .size_limit = size_limit};
  if (is_directory(path)) return source;
  if (exists(path) && !is_regular_file(path))
    throw source.Error("is not a file or a folder. Save it to a file first.");
  std::ifstream in(path, std::ios::binary);
  if (!in)
    throw source.Error(Formatted("cannot be read: {}.", std::generic_category().message(errno)));
  source.head.resize(512);
  source.head.resize(in.read(source.head.data(), std::ssize(source.head)).gcount());
  if (source.head.empty()) throw source.Error("is empty.");
  if (const std::string what = KnownImpostor(source.head); !what.empty())
    throw source.Error(Formatted("is {}.", what));
  return source;
}

void DataSource::Rethrow() const try { throw; } catch (const InputError&) {
  throw;
} catch (const UnreadableError& error) {
  throw InputError(Formatted("{}: {}", path.string(), error.what()));
} catch (const std::exception& error) {
  throw Error(Formatted("is damaged or cut off: {}", error.what()));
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
