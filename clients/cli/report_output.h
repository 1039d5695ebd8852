#ifndef WHORL_CLIENTS_CLI_REPORT_OUTPUT_H_
#define WHORL_CLIENTS_CLI_REPORT_OUTPUT_H_

#include <filesystem>

#include "absl/status/status.h"
#include "core/evaluation/report.h"

namespace whorl::cli {

// Prints the tables, each under its title.
void PrintReport(const Report& report);

// Writes NAME.csv for each table and plot into `folder`, which it creates, and has gnuplot draw
// NAME.svg from NAME.gnuplot. If gnuplot fails, the other files are there all the same.
absl::Status SaveReport(const Report& report, const std::filesystem::path& folder);

}  // namespace whorl::cli

#endif  // WHORL_CLIENTS_CLI_REPORT_OUTPUT_H_
