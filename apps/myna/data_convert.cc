#include "apps/myna/commands.h"
#include "apps/myna/data_request.h"

namespace myna {

int ConvertCommand(CommandLine& line) {
  DataRequest request(line, "IN");
  std::string out;
  line.Required("OUT", out);
  DataTarget target(line);
  line.Parse();
  target.Choose(out);
  const Dataset data = request.Load();
  PrintNotes(data.notes);
  target.Write(data);
  return 0;
}

}  // namespace myna
