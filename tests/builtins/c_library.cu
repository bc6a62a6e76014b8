// printf, assert, the heap, memcpy and the clock, as HIP and as CUDA. An argument picks a misuse.
#include <unistd.h>

#include <cassert>

#include "harness.hpp"

#define MESSAGES(print, text)                                                       \
  print("plain %% text\n");                                                         \
  print("%d %i %u %x %#o %c|%5d|%-5d|%+05d\n", -1, 2, 3U, 255, 8, 'c', 42, 42, 42); \
  print("%hd %lld %lu %llx\n", short{-3}, -(1LL << 40), ~0UL, 1ULL << 63);          \
  print("%d %f %d %.2e %g\n", 1, 1.5F, 2, 12345.678, 1e-10);                        \
  print("%s|%8s|%.2s|%*d|\n", text, "right", text, 4, 7);                           \
  print("%d %d %d %d %d %d %d %d %d\n", 1, 2, 3, 4, 5, 6, 7, 8, 9)

__global__ void print_messages() {
  char local[] = "local";
  MESSAGES(printf, local);
}

static void test_printf() {
  std::string expected;
  char line[100];
#define APPEND(...) expected.append(line, std::snprintf(line, sizeof line, __VA_ARGS__))
  MESSAGES(APPEND, "local");

  std::FILE* capture = std::tmpfile();
  const int saved = dup(STDOUT_FILENO);
  dup2(fileno(capture), STDOUT_FILENO);
  print_messages<<<1, 1>>>();
  finish("printf");
  std::fflush(stdout);
  dup2(saved, STDOUT_FILENO);
  std::string found(expected.size() * 2, '\0');
  found.resize(pread(fileno(capture), found.data(), found.size(), 0));
  std::fclose(capture);
  require(found == expected, "printf gave\n" + found + "and not\n" + expected);
}

__global__ void use_heap(int* sums, int extra) {
  const int count = static_cast<int>(threadIdx.x) + 1;
  int* values = static_cast<int*>(malloc(count * sizeof(int)));
  for (int i = 0; i < count + extra; ++i) values[i] = i;
  for (int i = 0; i < count; ++i) sums[threadIdx.x] += values[i];
  free(values);
  delete new int;
}

__global__ void move_bytes(char* text, size_t bytes) {
  char local[6];
  memset(local, '-', sizeof local);
  memcpy(local + 1, text + 1, bytes);
  memcpy(text, local, sizeof local);
}

__global__ void wait_a_second() {
  const long long start = clock64();
  while (clock64() - start < 1'000'000'000) {
  }
}

__global__ void wait_for_host(volatile int* flag) {
  while (*flag == 0) {
  }
  *flag = 2;
}

// The flag is in host memory, and is set only after the launch has returned.
static void test_waiting_for_host() {
  int* flag = nullptr;
  require(GPU(MallocManaged)(&flag, sizeof *flag) == GPU(Success), "allocate");
  *flag = 0;
  wait_for_host<<<1, 1>>>(flag);
  __atomic_store_n(flag, 1, __ATOMIC_RELEASE);
  finish("waiting for the host");
  require(*flag == 2, "the kernel's answer");
}

__global__ void demand_small(unsigned limit) { assert(threadIdx.x < limit); }

int main(int argc, char** argv) {
  const std::string misuse = argc > 1 ? argv[1] : "";
  const Buffer<int> sums(4);
  use_heap<<<1, 4>>>(sums.data(), misuse == "heap" ? 1 : 0);
  require(sums.read() == std::vector{0, 1, 3, 6}, "the heap");
  const Buffer<char> text(std::vector<char>(7, 'x'));
  move_bytes<<<1, 1>>>(text.data(), misuse == "memcpy" ? 6 : 3);
  require(text.read() == std::vector{'-', 'x', 'x', 'x', '-', '-', 'x'}, "memcpy");
  demand_small<<<1, 4>>>(misuse == "assert" ? 3 : 4);
  wait_a_second<<<1, 1>>>();
  finish("assert and clock");
  test_printf();
  if (misuse == "async") test_waiting_for_host();
  std::puts("passed");
}
