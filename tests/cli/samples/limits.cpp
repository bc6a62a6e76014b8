// Properties of host code that meet the limits of a run: time, signals and the size of a case.
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <warpfuzz/warpfuzz.hpp>

namespace wf = warpfuzz;

namespace {

volatile bool forever = true;

int draw_width(wf::Case& c) { return c.draw("width", wf::extent(1, 100)); }

// Lets a test know that a case runs, and in which process.
void announce() {
  std::FILE* file = std::fopen("worker.new", "w");
  std::fprintf(file, "%d\n", getpid());
  std::fclose(file);
  std::rename("worker.new", "worker");
}

}  // namespace

// It waits until the test makes the file "go".
WARPFUZZ_PROPERTY(waits, c) {
  draw_width(c);
  if (access("go", F_OK) == 0) return;
  announce();
  while (access("go", F_OK) != 0) usleep(1000);
}

WARPFUZZ_PROPERTY(comes_later, c) { WARPFUZZ_CHECK(draw_width(c) < 0); }

WARPFUZZ_PROPERTY(prints, c) { std::printf("%d\n", c.draw("x", wf::integers<int>())); }

WARPFUZZ_PROPERTY(ends_itself, c) {
  if (draw_width(c) > 40) std::raise(SIGTERM);
}

WARPFUZZ_PROPERTY(leaves_a_child, c) {
  draw_width(c);
  if (fork() != 0) return;
  announce();
  execlp("sleep", "sleep", "600", nullptr);
}

WARPFUZZ_PROPERTY(blocks, c) {
  const int width = draw_width(c);
  while (width < 4) pause();  // NOLINT(bugprone-infinite-loop): it is the fault.
  WARPFUZZ_CHECK(width < 50);
}

WARPFUZZ_PROPERTY(blocks_when_large, c) {
  c.draw("length", wf::extent(1 << 26, 1 << 28));
  while (forever) pause();
}

WARPFUZZ_PROPERTY(spins_when_large, c) {
  c.draw("length", wf::extent(1 << 26, 1 << 28));
  while (forever) continue;
}

WARPFUZZ_PROPERTY(has_long_list, c) {
  const auto lengths = c.draw("lengths", wf::lists(wf::integers(0, 1000), 40000, 40000));
  WARPFUZZ_CHECK(lengths[20000] < 500);
}

WARPFUZZ_PROPERTY(draws_much, c) {
  const int batch = c.draw("batch", wf::element_of({1, 20000, 100000, 2000000}));
  c.draw("lengths", wf::lists(wf::integers(0, 9), batch, batch));
  WARPFUZZ_CHECK(batch < 100000);
}

WARPFUZZ_PROPERTY(has_gaps, c) {
  wf::output_tensor<char>(c, "out", {{c.draw("length", wf::extent(1, 1 << 22))}, {2}});
}

// Its child stops it as a debugger would, and never lets it go.
WARPFUZZ_PROPERTY(debugs_itself, c) {
  const pid_t self = getpid();
  prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
  if (fork() == 0)
    std::fputs(ptrace(PTRACE_ATTACH, self, nullptr, nullptr) == 0 ? "attached\n" : "no ptrace\n",
               stderr);
  for (;;) pause();
}
