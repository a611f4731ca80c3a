#include "core/format.h"
#include "core/plugin.h"
#include "plugins/common/storage/arrow_tables.h"
#include "plugins/common/storage/parquet_tables.h"

namespace myna {
namespace {

class Parquet final : public Format {
 public:
  using Options = NoOptions;

  Parquet(Options& /*options*/, const Context& /*context*/) {}

  bool Recognizes(const DataSource& source) const override {
    return source.head.starts_with("PAR1") ||
           (!source.head.empty() && source.extension == ".parquet");
  }

  Document Read(const DataSource& source) const override {
    Document document;
    double bytes = 0;
    AddSheets(*ReadParquet(source, bytes, document.left_out), document);
    return document;
  }
};

}  // namespace
}  // namespace myna

MYNA_PLUGIN(myna::Parquet, "parquet", "A Parquet table.")
