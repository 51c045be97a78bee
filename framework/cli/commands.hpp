#pragma once

#include <string>
#include <vector>

namespace gpclab::cli {

using Arguments = std::vector<std::string>;

enum class Exit { done = 0, failed = 1, bad_input = 2, interrupted = 130 };

Exit run_command(const Arguments& arguments);
Exit report_command(const Arguments& arguments);
Exit fit_command(const Arguments& arguments);
Exit predict_command(const Arguments& arguments);
Exit convert_command(const Arguments& arguments);
Exit orthant_command(const Arguments& arguments);
Exit plugin_command(const Arguments& arguments);

}  // namespace gpclab::cli
