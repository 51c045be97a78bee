// Compares gpclab with scikit-learn, GPyTorch, scipy and mvtnorm. They take turns, on one thread.
// tests/benchmarks/compare installs them and sets their threads.
//
//   benchmark_peers [versions] [tuning] [evidence] [prediction] [rows] [orthant]
#include "base/process.hpp"
#include "gpclab/model/prior.hpp"
#include "study/store/provenance.hpp"
#include "study/store/record_json.hpp"
#include "support/paths.hpp"
#include "workload.hpp"

namespace gpclab::benchmarks::peers_benchmark {
namespace {

using Words = std::vector<std::string>;

const Words kPython{"python3", tests::source_path("tests/benchmarks/peers.py")};
const Words kGPyTorch{"python3", tests::source_path("tests/benchmarks/regression_peer.py")};
const Words kR{"Rscript", tests::source_path("tests/benchmarks/peers.R")};

/// Runs a program, and parses the JSON that it prints.
Json ask(Words words, const Words& task) {
  words.insert(words.end(), task.begin(), task.end());
  const ProgramResult run = run_program(words);
  if (run.status != 0) {
    throw std::runtime_error(fmt::format("{} failed: {}", words[0], run.errors));
  }
  return parse_json(run.output);
}

Vector numbers(const Json& list) {
  return Vector::NullaryExpr(std::ssize(list), [&](Index k) { return list[k].get<double>(); });
}

/// A ratio of times means little unless both sides use the same kernels, on one thread.
void versions(Goals& goals) {
  const Json python = ask(kPython, {"versions"});
  fmt::print("gpclab runs on {}\n{}\n{}\n", instructions(), python.dump(),
             ask(kR, {"versions"}).dump());
  const auto is_like_ours = [](const Json& library) {
    return library.at("kernels") == blas::kernels() && library.at("threads") == 1;
  };
  const Json& libraries = python.at("blas");
  goals.at_least("share of its BLAS libraries that run as ours does",
                 static_cast<double>(std::ranges::count_if(libraries, is_like_ours)) /
                     static_cast<double>(libraries.size()),
                 1);
}

/// Each side runs in its own process, for its peak memory. Both start from the same values.
void tuning(Goals& goals) {
  TemporaryFolder folder;
  const std::string train = write_table(folder / "train.csv", overlapping_classes(1000));
  const GpOptions gp{"laplace", "logit", "{lengthscale: 4, variance: 9, ard: true}", "evidence"};
  const std::string config = folder.write("model.yaml", gp.yaml());
  struct Run {
    double bytes;
    Json answer;
  } ours, theirs;
  const auto measure = [&](Run& run, const Words& words, const Words& task, const char* time) {
    run.bytes = cost_of([&] { folder.write("answer", ask(words, task).dump()); }).bytes;
    run.answer = parse_json(read_file(folder / "answer"));
    return run.answer.at(Json::json_pointer(time)).get<double>();
  };
  const auto run_ours = [&] {
    return measure(ours, {program()},
                   {"fit", train, "--config", config, "--threads", "1", "--json"}, "/seconds/fit");
  };
  const auto run_theirs = [&] { return measure(theirs, kPython, {"tune", train}, "/seconds"); };
  const auto [our_time, their_time] = medians<2>(3, {run_ours, run_theirs});
  const double evidence = ours.answer.at("log_evidence").at("value");
  fmt::print(
      "ours: {:.4f} in {:.2f} s and {:.0f} MB; scikit-learn: {:.4f} in {:.1f} s and {:.0f} MB\n",
      evidence, our_time, ours.bytes / 1e6, theirs.answer.at("value").get<double>(), their_time,
      theirs.bytes / 1e6);
  goals.at_least("log evidence, minus theirs", evidence - theirs.answer.at("value").get<double>(),
                 -1e-3);
  goals.at_least("speed, relative to scikit-learn", their_time / our_time, 15);
  goals.at_most("memory, relative to scikit-learn", ours.bytes / theirs.bytes, 0.2);
}

/// scikit-learn has Laplace's method with the logit likelihood alone.
void evidence(Goals& goals) {
  const TemporaryFolder folder;
  const Dataset data = overlapping_classes(2000);
  const std::string train = write_table(folder / "train.csv", data);
  Summary ours;
  Json answer;
  const auto run_laplace = [&] {
    ours = GpOptions{"laplace", "logit"}.fit({data, true})->summary();
  };
  const auto run_ep = [&] { std::ignore = GpOptions{"ep", "logit"}.fit({data, true}); };
  const auto run_theirs = [&] {
    answer = ask(kPython, {"evidence", train});
    return answer.at("seconds").get<double>();
  };
  const auto [laplace_time, ep_time, their_time] =
      medians<3>(7, {timed(run_laplace), timed(run_ep), run_theirs});
  fmt::print("laplace {:.3f} s, ep {:.3f} s, scikit-learn {:.3f} s\n", laplace_time, ep_time,
             their_time);
  const Eigen::Vector2d gradient(ours.gradient[0].value[0], ours.gradient[1].value[0]);
  goals.at_most("evidence, distance from theirs",
                std::abs(ours.log_evidence->value - answer.at("value").get<double>()), 1e-6);
  goals.at_most("gradient, distance from theirs",
                (gradient - numbers(answer.at("gradient"))).norm(), 1e-4);
  goals.at_least("speed of laplace, relative to scikit-learn", their_time / laplace_time, 8);
  goals.at_least("speed of ep, relative to the same", their_time / ep_time, 1);
}

void prediction(Goals& goals) {
  const TemporaryFolder folder;
  const Dataset data = overlapping_classes(2000);
  const Dataset test = overlapping_classes(10'000, 16, 2);
  const Words task{"predict", write_table(folder / "train.csv", data),
                   write_table(folder / "test.csv", test)};
  const auto model = GpOptions{"laplace", "logit"}.fit({data});
  Matrix probabilities;
  Json answer;
  const auto run_ours = [&] { probabilities = model->predict(test.inputs, {}).probabilities(); };
  const auto run_theirs = [&] {
    answer = ask(kPython, task);
    return answer.at("seconds").get<double>();
  };
  const auto [our_time, their_time] = medians<2>(7, {timed(run_ours), run_theirs});
  fmt::print("ours {:.3f} s, scikit-learn {:.3f} s\n", our_time, their_time);
  // scikit-learn approximates the logistic integral by five error functions.
  goals.at_most("probabilities, largest distance from theirs",
                (probabilities.col(1) - numbers(answer.at("values"))).cwiseAbs().maxCoeff(), 1e-3);
  goals.at_least("speed, relative to scikit-learn", their_time / our_time, 2);
}

/// Draws the time of the evidence and its gradient against the rows, in time-against-rows.svg.
void rows(Goals& goals) {
  TemporaryFolder folder;
  std::string table =
      "rows,gpclab: Laplace,gpclab: EP,gpclab: regression,scikit-learn: Laplace,GPyTorch: "
      "regression\n";
  for (const Index n : {250, 500, 1000, 2000, 4000}) {
    const Dataset classes = overlapping_classes(n);
    const Dataset numbers{classes.inputs, {.values = classes.targets.values}, {"y"}};
    const std::string train = write_table(folder / "train.csv", classes);
    double ours = 0;
    Json theirs;
    const auto run = [&](const GpOptions& gp, const Dataset& data) {
      return timed([&, gp] { ours = gp.fit({data, true})->summary().log_evidence->value; });
    };
    const auto run_peer = [&](const Words& peer, const Words& task) {
      return [&, task] { return (theirs = ask(peer, task)).at("seconds").get<double>(); };
    };
    const auto times =
        medians<5>(3, {run({"laplace", "logit"}, classes), run({"ep", "logit"}, classes),
                       run({"exact", "{type: gaussian, noise_variance: 1}"}, numbers),
                       run_peer(kPython, {"evidence", train}), run_peer(kGPyTorch, {train})});
    table += fmt::format("{},{:.3g}\n", n, fmt::join(times, ","));
    goals.at_most(fmt::format("regression on {} rows, distance from GPyTorch", n),
                  std::abs(ours - theirs.at("value").get<double>()), 1e-6);
  }
  folder.write("times.csv", table);
  const ProgramResult drawn =
      run_program({"gnuplot", tests::source_path("tests/benchmarks/rows.gnuplot")}, folder / "");
  if (drawn.status != 0) {
    throw std::runtime_error("gnuplot failed: " + drawn.errors);
  }
  write_atomically("time-against-rows.svg", read_file(folder / "times.svg"));
  fmt::print("{}{}", table, drawn.output);
}

/// A peer gets ever more points, until two seeds in a row come within three times the wanted error.
/// The longest run that falls short is a lower bound on the time that the peer needs.
void orthant(Goals& goals) {
  constexpr double kError = 0.05;
  constexpr double kTruth = -96.8759;  // ± 0.005; minimax tilting gives -96.875 ± 0.018
  const Dataset data = read_dataset(data_file("ionosphere.csv"));
  const GpOptions gp{fmt::format("{{type: orthant, target_error: {}}}", kError), "probit",
                     "{lengthscale: 4, variance: 100}"};
  constexpr int kSeeds = 21;
  Array ours(kSeeds);
  int next_seed = 0;
  const double our_time = median(kSeeds, timed([&] {
                                   ours[next_seed] = gp.evidence(data, next_seed).value;
                                   ++next_seed;
                                 }));
  fmt::print("ours: {:.3f} in {:.4f} s\n", ours.mean(), our_time);
  goals.at_most("its root mean square error over the seeds",
                std::sqrt((ours - kTruth).square().mean()), kError);

  const Vector signs = 2 * data.targets.values.array() - 1;
  const Prior prior(registry().make<Mean>(Config::plain("zero")),
                    registry().make<Kernel>(Config::plain("squared_exponential")),
                    std::vector<Vector>{Vector::Constant(1, 100), Vector::Constant(1, 4)});
  Matrix covariance = signs.asDiagonal() * prior.gram(data.inputs).dense() * signs.asDiagonal();
  covariance.diagonal().array() += 1;
  const TemporaryFolder folder;
  const std::string file = write_table(folder / "covariance.csv", covariance);
  for (const auto& [name, peer] : {std::pair("scipy", kPython), std::pair("mvtnorm", kR)}) {
    double too_short = 0;
    for (long points = 4000; too_short < 150 * our_time; points *= 3) {
      bool accurate = true;
      double time = 0;
      for (const char* seed : {"1", "2"}) {
        const Json answer = ask(peer, {"orthant", file, std::to_string(points), seed});
        const double value = std::log(answer.at("value").get<double>());
        time = answer.at("seconds");
        fmt::print("{}: {:.3f} in {:.2f} s with {} points\n", name, value, time, points);
        accurate = accurate && std::abs(value - kTruth) < 3 * kError;
      }
      if (accurate) {
        break;
      }
      too_short = time;
    }
    goals.at_least(fmt::format("speed, relative to {}: more than", name), too_short / our_time,
                   100);
  }
}

}  // namespace

int main(int count, char** words) {
  return run_sections({words + 1, words + count}, {{"versions", versions},
                                                   {"tuning", tuning},
                                                   {"evidence", evidence},
                                                   {"prediction", prediction},
                                                   {"rows", rows},
                                                   {"orthant", orthant}});
}

}  // namespace gpclab::benchmarks::peers_benchmark
