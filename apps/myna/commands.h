// Each command returns the program's exit status.
#pragma once

#include <span>
#include "apps/myna/command_line.h"

namespace myna {

int RunCommand(CommandLine& line);
int EvalCommand(CommandLine& line);
int ActCommand(CommandLine& line);
int StabilityCommand(CommandLine& line);
int RecordCommand(CommandLine& line);
int InspectCommand(CommandLine& line);
int CheckCommand(CommandLine& line);
int ConvertCommand(CommandLine& line);
int ExportCommand(CommandLine& line);
int DistillCommand(CommandLine& line);
int RenderCommand(CommandLine& line);
int ReferenceCommand(CommandLine& line);
int NewPluginCommand(CommandLine& line);
int CheckPluginCommand(CommandLine& line);
int ExperimentsCommand(CommandLine& line);
int CompleteCommand(CommandLine& line);
int SweepCommand(CommandLine& line);
int ReportCommand(CommandLine& line);
int ListCommand(CommandLine& line);
int DescribeCommand(CommandLine& line);

struct Command {
  const char* name;
  const char* summary;
  int (*run)(CommandLine&);
};

std::span<const Command> Commands();

}  // namespace myna
