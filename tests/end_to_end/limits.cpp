// The limits that clusters and containers set, and folders on which locks do not hold.
#include "base/control_groups.hpp"
#include "base/process.hpp"
#include "base/threads.hpp"
#include "support/study_fixture.hpp"

namespace gpclab::tests {

// The sanitizers map terabytes.
#ifndef GPCLAB_SANITIZED
TEST_CASE("Under a limit on the address space a fit succeeds or says why, and never spins") {
  const std::string limit = GENERATE("-v", "-d");
  const auto fit = [&](const char* kilobytes, const char* threads) {
    // The limit on processor time ends a program that spins.
    return run_program(
        {"sh", "-c", R"(ulimit -t 20 && ulimit $0 && exec "$@")", limit + " " + kilobytes,
         build_path("bin/gpclab"), "fit", source_path("experiments/data/iris.csv"), "--tune",
         "none", "--threads", threads},
        {}, {"OPENBLAS_NUM_THREADS=", "OMP_NUM_THREADS="});
  };
  for (const char* threads : {"1", "4", "8", "100"}) {
    const ProgramResult result = fit("330000", threads);
    INFO(result.errors);
    CHECK(result.status == 0);
  }
  const ProgramResult refused = fit(limit == "-v" ? "150000" : "100000", "1");
  CHECK(refused.status > 0);
  CHECK_THAT(refused.errors, contains("raise 'ulimit -v'"));
}
#endif

TEST_CASE("The tightest limits of the control groups are found, in both of their versions") {
  Scratch second;
  second.write("proc/self/cgroup", "0::/jobs/mine\n");
  second.write("sys/fs/cgroup/jobs/cpu.max", "150000 100000\n");
  second.write("sys/fs/cgroup/jobs/memory.max", "max\n");
  second.write("sys/fs/cgroup/jobs/mine/cpu.max", "max 100000\n");
  second.write("sys/fs/cgroup/jobs/mine/memory.max", "2000000\n");
  CHECK(read_control_groups(second / "").cores == 1.5);
  CHECK(read_control_groups(second / "").bytes == 2e6);

  // A container sees its own group at the top, under the path that the host gives it.
  Scratch first;
  first.write("proc/self/cgroup", "5:cpuset:/\n4:cpu,cpuacct:/docker/1\n3:memory:/docker/1\n");
  first.write("sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
  first.write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n");
  first.write("sys/fs/cgroup/memory/memory.limit_in_bytes", "3000000\n");
  CHECK(std::isinf(read_control_groups(first / "").cores));
  first.write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "400000\n");
  CHECK(read_control_groups(first / "").cores == 4);
  CHECK(read_control_groups(first / "").bytes == 3e6);
}

TEST_CASE("The default threads keep to a quota of processor time and to the address space") {
  CHECK(default_threads(64, HUGE_VAL, 1e19) == 64);
  CHECK(default_threads(64, 1.5, 1e19) == 2);
  CHECK(default_threads(64, 0.1, 1e19) == 1);
  CHECK(default_threads(64, HUGE_VAL, 4.1e9) == 10);
  CHECK(default_threads(64, 8, 3.3e8) == 1);
}

TEST_CASE("A run that gets the lock leaves a partial file alone until it is a day old") {
  StudyFixture fixture;
  const std::string study = std::string(kCrabs) + "methods: {a: nearest_neighbour}";
  fixture.run(study);
  // This stands for a run on another node, whose lock this one cannot see.
  AtomicFile other(fixture.scratch / "out/cells/other.json");
  other.write("{}");
  const auto stale = fixture.scratch.write("out/cells/stale.json.1-1.partial", "{");
  last_write_time(stale, last_write_time(stale) - std::chrono::hours(25));
  std::ignore = ResultFolder(fixture.scratch / "out").lock({});
  CHECK_FALSE(exists(stale));
  CHECK_NOTHROW(other.commit());
}

}  // namespace gpclab::tests
