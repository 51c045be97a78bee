// `gpclab fit` fits one model, and tests or saves it.
#include "gpclab/study/fit.hpp"

#include <fmt/format.h>

#include <cmath>

#include "commands/fit_interrupts.hpp"
#include "gpclab/base/parallel.hpp"
#include "gpclab/report/report.hpp"
#include "options/data_flags.hpp"
#include "options/model_flags.hpp"
#include "output/fit_progress.hpp"
#include "output/fit_text.hpp"
#include "output/output.hpp"
#include "output/single_fit.hpp"

namespace gpclab::cli {
namespace {

/// Fits with progress on standard error, and lets Ctrl-C end the tuning.
FitResult fit_in_view(const Config& estimator, const Sample& sample, const Registry& registry,
                      FitOptions options, int threads) {
  FitProgress progress([] { return interrupted.load(); });
  options.on_start = [&](double operations) { progress.expect(operations); };
  const TuningInterrupts interrupts;
  FitResult fit;
  with_threads(threads, [&] {
    fit = fit_model(estimator, sample, registry, options,
                    TuningInterrupts::added_to(progress.context()));
  });
  return fit;
}

}  // namespace

Exit fit_command(const Arguments& arguments) {
  std::string model_file;
  std::string report_file;
  std::string chosen_file;
  std::int64_t seed = 1;
  std::optional<double> seconds;
  JointRequest joint;
  int threads = 0;
  bool no_gradient = false;
  bool json = false;
  bool leave_one_out = false;
  CommandLine line(
      "gpclab fit TRAIN [OPTION]...\n\nFits one model, and says what it found. A column is given "
      "by its name, or its position from 1.");
  const ModelFlags model(line);
  line.option("time", "SECONDS", seconds,
              "limit the fit to the work that takes about this long on one thread");
  line.option("save", "FILE", model_file, "save the model to this file, for 'gpclab predict'");
  line.option("report", "FILE.html", report_file, "write a page that explains the model");
  line.option("write-config", "FILE.yaml", chosen_file,
              "write the model that was chosen as a file for --config, which you can edit");
  line.option("draws", "N", joint.draws,
              "with --test and --json, add N posterior draws of the test rows' latent values");
  line.option("prior-draws", "N", joint.prior_draws,
              "with --test and --json, add N prior draws of the test rows' latent values");
  line.flag("covariance", joint.covariance,
            "with --test and --json, add the posterior covariance of the test rows' latent values");
  line.flag("leave-one-out", leave_one_out,
            "with --json, add the prediction of each training row from all the others");
  line.option("seed", "S", seed, "the seed of the random numbers (default: 1)");
  line.flag("no-gradient", no_gradient, "with --json, leave out the gradient of the log evidence");
  line.flag("json", json, "print the result as one JSON object, with any test predictions");
  line.threads(threads);
  std::vector<std::string> keys = DataFlags::training();
  keys.insert(keys.end(), {"test", "test_sheet", "test_variables"});
  const DataFlags data(line, keys);
  const auto operands = line.parse(arguments, 1, 1);
  if (!operands) {
    return Exit::done;
  }

  if (seconds && !(*seconds > 0 && std::isfinite(*seconds))) {
    throw InputError("--time takes a positive number of seconds");
  }
  if (leave_one_out && !json) {
    throw InputError("--leave-one-out needs --json");
  }
  Config entry = data.entry(operands->front());
  const auto registry = Registry::with_default_plugins();
  // This comes first, so that a misspelt key does not wait for a large file.
  const ModelFlags::Choice choice = model.choice(registry);
  if (choice.is_auto && entry.find("missing") == nullptr) {
    entry = entry.with("missing", Config::plain("impute"));
  }
  if (choice.is_auto && entry.find("max_categories") == nullptr) {
    entry = entry.with("max_categories", Config::plain("1000"));
  }
  const Sample sample = read_data_files(entry);
  const bool has_test = sample.test.size() > 0;
  if (std::min(joint.draws, joint.prior_draws) < 0 ||
      ((joint.draws + joint.prior_draws > 0 || joint.covariance) && (!has_test || !json))) {
    throw InputError(
        "--draws, --prior-draws and --covariance need --test and --json, and no negative number");
  }
  // Trying the files now keeps a long fit from being lost to a missing folder.
  std::vector<std::string> taken{operands->front(), model.config_file(),
                                 has_test ? entry.at("test").text() : ""};
  for (const std::string& file : {model_file, report_file, chosen_file}) {
    if (!file.empty()) {
      const OutputFile attempt(file, {taken.begin(), taken.end()});
      taken.push_back(file);
    }
  }

  const FitOptions options{
      .seed = static_cast<std::uint64_t>(seed),
      .wants_gradient = json && !no_gradient,
      .wants_model = !model_file.empty() || !report_file.empty() || leave_one_out,
      .wants_json = json,
      .joint = joint,
      .start = choice.start ? &*choice.start : nullptr,
      .seconds = seconds};
  FitResult fit = fit_in_view(choice.estimator, sample, registry, options, threads);
  if (leave_one_out && fit.model) {
    try {
      with_threads(threads, [&] { fit.leave_one_out = fit.model->leave_one_out(); });
    } catch (const InputError& error) {
      print_warning(error.what());
    }
  }
  print_failure(fit);
  if (json) {
    fmt::print("{}\n", fit.json());
  } else {
    print_fit(fit);
    if (model.are_absent() && !fit.failed()) {
      fmt::print("\n--auto tries several models, and usually predicts better.\n");
    }
  }
  if (fit.model && !model_file.empty()) {
    const DeferredInterrupts deferred;
    with_threads(threads, [&] { fit.model->save(model_file); });
  }
  if (!fit.failed() && !chosen_file.empty()) {
    const std::string& chosen = fit.summary.configuration;
    const DeferredInterrupts deferred;
    Output output(chosen_file, {});
    output.sink()((chosen.empty() ? fit.estimator : Config::parse(chosen)).yaml());
    output.finish();
  }
  if (fit.model && !report_file.empty()) {
    run_with_progress(threads, [&](const Context& context) {
      write_model_report(fit, registry, report_file, context);
    });
  }
  if (fit.failed()) {
    return Exit::failed;
  }
  return interrupted ? Exit::interrupted : Exit::done;
}

}  // namespace gpclab::cli
