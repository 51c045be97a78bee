#include "verdict.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "output.hpp"
#include "report/markup.hpp"
#include "report/report.hpp"
#include "report/trouble.hpp"

namespace gpclab::cli {

Exit print_results(const Agenda& agenda, const Results& results, const ResultFolder& folder) {
  for (const std::string& line : trouble_lines(results)) {
    fmt::print(stderr, "{}\n", line);
  }
  fmt::print("{}", as_plain(summary_sheet(results)));
  if (const Sheet distances = distance_sheet(results); !distances.rows.empty()) {
    fmt::print("\n{}\n{}", printable(distances.caption), as_plain(distances));
  }
  if (!agenda.expectations.empty()) {
    fmt::print("\n{}", as_plain(expectation_sheet(agenda.expectations, results)));
  }
  Index cells = 0;
  Index reused = 0;
  for (const Series& series : results.series) {
    cells += std::ssize(series.cells);
    reused += std::ranges::count_if(series.cells, [](const CellResult& cell) {
      return cell.reused && cell.status != Status::failed;
    });
  }
  const Index failed = results.count(Status::failed);
  const Index skipped = results.count(Status::skipped);
  fmt::print("\n{} cells: {} computed, {} reused, {} failed{}. Results are in {}\n", cells,
             cells - reused - failed - skipped, reused, failed,
             skipped > 0 ? fmt::format(", {} skipped", skipped) : "",
             printable((folder.path() / "results.csv").string()));
  const bool as_expected = std::ranges::all_of(
      agenda.expectations, [&](const Expectation& each) { return judge(each, results).met; });
  return failed + skipped == 0 && as_expected ? Exit::done : Exit::failed;
}

void print_report(const Agenda& agenda, const Results& results, const ResultFolder& folder,
                  const Context& context) {
  std::fflush(stdout);
  std::ranges::for_each(write_report(agenda, results, folder, context), print_warning);
  fmt::print("The report is {}\n", printable((folder.path() / "report.html").string()));
}

}  // namespace gpclab::cli
