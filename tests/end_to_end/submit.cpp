// What `gpclab submit` asks of Slurm, against stand-ins for sbatch and squeue that follow their
// manuals. tests/shell/slurm uses the real ones.
#include "base/process.hpp"
#include "end_to_end/program.hpp"
#include "study/run/shards.hpp"
#include "study/run/slurm_commands.hpp"
#include "support/study_fixture.hpp"

namespace gpclab::tests {
namespace {

// Variables override the script's lines, and two ways of asking for memory clash. Of several
// clusters it takes the last. With --wait it runs a job that is no array.
// It notes each call in `calls`, and each task in the cluster's queue.
constexpr const char* kSbatchStandIn = R"sh(#!/bin/bash
cd "${0%/*}" || exit
cluster=${SBATCH_CLUSTERS:-$SLURM_CLUSTERS}
for word; do [[ $word != --clusters=* ]] || cluster=${word#*=}; done
cluster=${cluster##*,} script=${!#}
line() { sed -n "s/^#SBATCH --$1=//p" "$script"; }
if [[ $(line mem) && ($* == *--mem-per-cpu* || $SBATCH_MEM_PER_CPU) ]]; then
  echo "--mem, --mem-per-cpu, and --mem-per-gpu are mutually exclusive" >&2; exit 1
fi
tasks=${SBATCH_ARRAY_INX:-$(line array)} name=${SBATCH_JOB_NAME:-$(line job-name)} comment=$(line comment)
echo "cluster=$cluster array=$tasks time=${SBATCH_TIMELIMIT:-$(line time)} after=$(line dependency)" >>calls
job=$(wc -l <calls) tasks=${tasks%\%*}
for ((task = ${tasks%-*} + 0; task > 0 && task <= ${tasks#*-} + 0; ++task)); do
  ((task <= 1000)) || { echo "Invalid job array specification" >&2; exit 1; }
  echo "$name $job $task $comment"
done >>"queue-$cluster"
[[ $* != *--wait* || $tasks ]] || timeout 300 sh "$script" >report.log || exit
echo "$job${cluster:+;$cluster}"
)sh";

// The jobs are in a hidden partition, which is not the one that SQUEUE_PARTITION names.
constexpr const char* kSqueueStandIn = R"sh(#!/bin/bash
cd "${0%/*}" || exit
cluster=$SLURM_CLUSTERS
for word; do
  [[ $word != --clusters=* ]] || cluster=${word#*=}
  [[ $word != --name=* ]] || name=${word#*=}
done
[[ ! -f down-$cluster ]] || { echo "no such cluster" >&2; exit 1; }
[[ -z $cluster ]] || echo "CLUSTER: $cluster"
[[ $* == *" --all "* && -z $SQUEUE_PARTITION && -f queue-$cluster ]] || exit 0
sed -n "s/^$name //p" "queue-$cluster"
)sh";

class StandInCluster {
 public:
  explicit StandInCluster(const std::string& study = std::string(kCrabs) + "methods: {a: svm}") {
    scratch.write("s.yaml", study);
    permissions(scratch.write("sbatch", kSbatchStandIn), std::filesystem::perms::owner_all);
    permissions(scratch.write("squeue", kSqueueStandIn), std::filesystem::perms::owner_all);
  }

  Outcome submit(std::vector<std::string> words, std::vector<std::string> variables = {}) {
    words.insert(words.begin(), {"submit", scratch / "s.yaml", "--out", scratch / "out"});
    variables.push_back(fmt::format("PATH={}:/usr/bin:/bin", (scratch / "").string()));
    return gpclab(words, variables);
  }
  [[nodiscard]] std::string calls() const { return read_file(scratch / "calls"); }

  Scratch scratch;
};

}  // namespace

TEST_CASE("Shards that wait in a hidden partition or on another cluster are not sent again") {
  using Words = std::vector<std::string>;
  const auto [words, variables, cluster] =
      GENERATE(table<Words, Words, std::string>({{{}, {}, ""},
                                                 {{"--sbatch=--clusters=near,far"}, {}, "far"},
                                                 {{"--sbatch=-M", "--sbatch=far"}, {}, "far"},
                                                 {{}, {"SLURM_CLUSTERS=far"}, "far"}}));
  StandInCluster slurm;
  CHECK_THAT(slurm.submit(words, variables).out, contains("Job 1 computes shards 1-3 of 16"));
  const Outcome again = slurm.submit({"--sbatch=-Mother"}, {"SQUEUE_PARTITION=short"});
  CHECK_THAT(again.out, contains("Job 1 is still under way") && !contains("computes"));
  CHECK_THAT(again.err, contains("go to the cluster of those that are under way"));
  CHECK(slurm.calls() == fmt::format("cluster={0} array=1-3 time=4:00:00 after=\n"
                                     "cluster={0} array= time=4:00:00 after=afterany:1\n"
                                     "cluster={0} array= time=4:00:00 after=afterany:1\n",
                                     cluster));
}

TEST_CASE("If the last cluster cannot be asked, the error says how to go on") {
  StandInCluster slurm;
  slurm.submit({"--sbatch=--clusters=far"});
  slurm.scratch.write("down-far", "");
  CHECK_THAT(slurm.submit({}).err, contains("slurm/cluster") && contains("delete this file"));
  remove(slurm.scratch / "out/slurm/cluster");
  CHECK_THAT(slurm.submit({}).out, contains("computes shards 1-3"));
}

TEST_CASE("A time, cores or a wait that go straight to sbatch do not upset the plan") {
  StandInCluster slurm;
  const Outcome sent = slurm.submit({"--sbatch=--time=2-0", "--sbatch=-c8"});
  CHECK_THAT(sent.out, contains("--time=2-0"));
  CHECK_THAT(sent.err, contains("reserves 8 cores, and uses the 1 of --threads"));

  StandInCluster waiting;
  const std::filesystem::path folder = waiting.scratch / "out";
  gpclab({"run", waiting.scratch / "s.yaml", "--out", folder, "--no-report"});
  CHECK_THAT(waiting.submit({"--sbatch=--wait"}).out, contains("writes the report"));
  CHECK(exists(folder / "report.html"));
}

TEST_CASE("A request for memory through sbatch replaces the estimate") {
  for (const bool by_variable : {false, true}) {
    StandInCluster slurm;
    const Outcome sent = by_variable ? slurm.submit({}, {"SBATCH_MEM_PER_CPU=2G"})
                                     : slurm.submit({"--sbatch=--mem-per-cpu=2G"});
    CHECK_THAT(sent.out, contains("each with --time="));
    CHECK_THAT(read_file(slurm.scratch / "out/slurm/shards.sh"), !contains("GPCLAB_MEMORY"));
  }
  StandInCluster slurm;
  CHECK_THAT(slurm.submit({"--memory=3", "--sbatch=--mem-per-cpu=2G"}).err,
             contains("not with both"));
  const Outcome sent = slurm.submit({"--memory=3"}, {"SBATCH_MEM_PER_CPU=2G"});
  CHECK_THAT(sent.out, contains("each with 3 GB"));
  CHECK_THAT(sent.err, contains("SBATCH_MEM_PER_CPU is ignored"));
}

TEST_CASE("Variables do not override the lines of the scripts, and the user hears of them") {
  StandInCluster slurm;
  const Outcome sent = slurm.submit(
      {"--time=30"}, {"SBATCH_TIMELIMIT=1", "SBATCH_ARRAY_INX=7", "SBATCH_JOB_NAME=mine"});
  CHECK_THAT(sent.err, contains("SBATCH_TIMELIMIT is ignored") && contains("SBATCH_JOB_NAME"));
  CHECK(slurm.calls().starts_with("cluster= array=1-3 time=30 after=\n"));
  CHECK_THAT(slurm.submit({}).out, contains("still under way"));
}

TEST_CASE("Shards beyond the highest index go in further arrays, which a throttle runs in turn") {
  StandInCluster slurm(
      "datasets: {c: crabs.csv}\nsplit: {folds: 2, repeats: 501}\nmethods: {a: svm}");
  CHECK_THAT(slurm.submit({"--shards=1002", "--throttle=5"}).out,
             contains("Job 2 computes shards 1001-1002 of 1002"));
  CHECK(slurm.calls() ==
        "cluster= array=1-1000%5 time=4:00:00 after=\n"
        "cluster= array=1-2%5 time=4:00:00 after=afterany:1\n"
        "cluster= array= time=4:00:00 after=afterany:1:2\n");
  CHECK_THAT(slurm.submit({"--shards=1002", "--array-size=300"}).out, !contains("computes"));

  // The second task of the second array computes the last shard.
  CHECK(run_program(
            {"env", "SLURM_ARRAY_TASK_ID=2", "sh", slurm.scratch / "out/slurm/shards-1001.sh"})
            .status == 0);
  remove(slurm.scratch / "queue-");
  CHECK_THAT(slurm.submit({"--shards=1002"}).out, contains("computes shards 1001 of 1002"));
}

TEST_CASE("The models' own estimates balance the shards, and every shard follows the stored ones") {
  const std::string study =
      "datasets: {p: {file: pima-train.csv, test: pima-test.csv}}\n"
      "methods: {tuned: gp, a: {tune: none}, b: {tune: none, inference: laplace}, c: svm}";
  StandInCluster slurm(study);
  slurm.submit({"--shards=2"});
  const auto shard = [&](const char* which) {
    return gpclab({"run", slurm.scratch / "s.yaml", "--out", slurm.scratch / "out", "--shard",
                   which, "--no-report"})
        .out;
  };
  CHECK_THAT(shard("1/2"), contains("This shard has 1 cell"));
  CHECK_THAT(shard("2/2"), contains("This shard has 3 cells"));
}

TEST_CASE("The time limit follows the estimate where that is long") {
  CHECK(slurm::parse_time("90") == 5400);
  CHECK(slurm::parse_time("2:05") == 125);
  CHECK(slurm::parse_time("1-12") == 129'600);
  CHECK(slurm::parse_time("1-00:01:02") == 86'462);

  StudyFixture fixture;
  const std::string study = std::string(kCrabs) + "methods: {a: svm}";
  StandInCluster slurm(study);
  const StudyPlan plan = fixture.plan(study);
  const ResultFolder folder(slurm.scratch / "out");
  folder.begin(plan);
  store_costs(plan, folder, {3500 * operations_per_second()});
  const Outcome sent = slurm.submit({"--shards=1"});
  CHECK_THAT(sent.out, contains("--time=9:00:00") && contains("up to 175 minutes"));
  CHECK_THAT(slurm.submit({"--shards=1", "--time=60"}).err, contains("beyond --time=60"));
}

}  // namespace gpclab::tests
