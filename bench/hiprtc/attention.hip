// A fused attention layer whose whole shape is fixed by macros, as libraries that compile a kernel
// for each shape write them. One block computes one query row of one head: it normalises and
// rotates the query, scores it against the keys tile by tile, and keeps a running softmax.
#ifndef __HIPCC_RTC__
#include <hip/hip_fp16.h>
#include <hip/hip_runtime.h>
#endif

#ifndef QUERIES
#define QUERIES 4
#endif
#ifndef KEYS
#define KEYS 40
#endif
#ifndef HEADS
#define HEADS 2
#endif
#ifndef KEY_HEADS
#define KEY_HEADS 1
#endif
#ifndef WIDTH
#define WIDTH 16
#endif
#ifndef THREADS
#define THREADS 64
#endif
#ifndef WINDOW
#define WINDOW 32
#endif
#ifndef CAUSAL
#define CAUSAL 1
#endif
#ifndef DROP_PERCENT
#define DROP_PERCENT 10
#endif

static_assert(WIDTH % 2 == 0, "elements are rotated in pairs");
static_assert(HEADS % KEY_HEADS == 0, "each key head serves a whole group of query heads");
static_assert(KEYS >= QUERIES, "the queries are the last positions of the sequence");

constexpr int kLanes = __AMDGCN_WAVEFRONT_SIZE;
constexpr int kWarps = (THREADS + kLanes - 1) / kLanes;
constexpr int kPairs = WIDTH / 2;
constexpr int kElementsPerThread = (WIDTH + THREADS - 1) / THREADS;
constexpr float kLowest = -3.0e38F;
constexpr float kEpsilon = 1.0e-5F;
constexpr float kRotationBase = 10000.0F;
constexpr float kScoreCap = 30.0F;

struct Sum {
  static constexpr float kIdentity = 0.0F;
  __device__ float operator()(float a, float b) const { return a + b; }
};

struct Maximum {
  static constexpr float kIdentity = kLowest;
  __device__ float operator()(float a, float b) const { return fmaxf(a, b); }
};

template <class Operation>
__device__ float reduce_warp(float value, Operation operation) {
  for (int distance = kLanes / 2; distance > 0; distance /= 2) {
    value = operation(value, __shfl_xor(value, distance));
  }
  return value;
}

// Every thread gets the result. `partials` is free again on return.
template <class Operation>
__device__ float reduce_block(float value, Operation operation, float* partials) {
  const unsigned lane = threadIdx.x % kLanes;
  const unsigned warp = threadIdx.x / kLanes;
  value = reduce_warp(value, operation);
  if (lane == 0) {
    partials[warp] = value;
  }
  __syncthreads();
  float result = Operation::kIdentity;
  for (int each = 0; each < kWarps; ++each) {
    result = operation(result, partials[each]);
  }
  __syncthreads();
  return result;
}

// Where the block's row is, in the sequence and in each tensor.
struct Position {
  int query;
  int head;

  __device__ int in_sequence() const { return query + (KEYS - QUERIES); }
  __device__ int key_head() const { return head / (HEADS / KEY_HEADS); }

  __device__ size_t query_offset() const {
    const size_t row = static_cast<size_t>(query) * HEADS + head;
    return row * WIDTH;
  }

  __device__ size_t key_offset(int key) const {
    const size_t row = static_cast<size_t>(key) * KEY_HEADS + key_head();
    return row * WIDTH;
  }
};

struct Pair {
  float first;
  float second;
};

__device__ Pair load_pair(const __half* row, int pair) {
  const float first = __half2float(row[2 * pair]);
  const float second = __half2float(row[2 * pair + 1]);
  return {first, second};
}

// A rotary embedding: each pair turns by an angle that grows with the position.
__device__ Pair rotate(Pair value, int position, int pair) {
  const float exponent = -static_cast<float>(pair) / kPairs;
  const float angle = static_cast<float>(position) * powf(kRotationBase, exponent);
  const float sine = sinf(angle);
  const float cosine = cosf(angle);
  const float first = value.first * cosine - value.second * sine;
  const float second = value.first * sine + value.second * cosine;
  return {first, second};
}

// Leaves the query in shared memory, scaled to unit mean square and rotated.
__device__ void prepare_query(const __half* queries, const float* gains, Position position,
                              float* prepared, float* partials) {
  const __half* row = queries + position.query_offset();
  float squares = 0.0F;
  for (int pair = threadIdx.x; pair < kPairs; pair += THREADS) {
    const Pair value = load_pair(row, pair);
    squares += value.first * value.first;
    squares += value.second * value.second;
  }
  squares = reduce_block(squares, Sum{}, partials);
  const float scale = rsqrtf(squares / WIDTH + kEpsilon);

  for (int pair = threadIdx.x; pair < kPairs; pair += THREADS) {
    Pair value = load_pair(row, pair);
    value.first *= scale * gains[2 * pair];
    value.second *= scale * gains[2 * pair + 1];
    value = rotate(value, position.in_sequence(), pair);
    prepared[2 * pair] = value.first;
    prepared[2 * pair + 1] = value.second;
  }
  __syncthreads();
}

__device__ bool is_visible(Position position, int key) {
  if (key >= KEYS) {
    return false;
  }
  const int distance = position.in_sequence() - key;
  if (CAUSAL != 0 && distance < 0) {
    return false;
  }
  return distance < WINDOW && -distance < WINDOW;
}

// Later heads look further back.
__device__ float distance_penalty(Position position, int key) {
  const float slope = exp2f(-8.0F * static_cast<float>(position.head + 1) / HEADS);
  const int distance = position.in_sequence() - key;
  return slope * fabsf(static_cast<float>(distance));
}

__device__ float score_key(const __half* keys, const float* query, Position position, int key) {
  const __half* row = keys + position.key_offset(key);
  float product = 0.0F;
  for (int pair = 0; pair < kPairs; ++pair) {
    const Pair value = rotate(load_pair(row, pair), key, pair);
    product = fmaf(value.first, query[2 * pair], product);
    product = fmaf(value.second, query[2 * pair + 1], product);
  }
  const float scaled = product * rsqrtf(static_cast<float>(WIDTH));
  const float capped = kScoreCap * tanhf(scaled / kScoreCap);
  return capped - distance_penalty(position, key);
}

__device__ unsigned mix(unsigned bits) {
  bits ^= bits >> 16;
  bits *= 0x9e3779b1U;
  bits ^= bits >> 15;
  bits *= 0x85ebca6bU;
  return bits ^ (bits >> 16);
}

// A query always keeps its own key, so that every row has one.
__device__ bool is_dropped(Position position, int key, unsigned seed) {
  if (key == position.in_sequence()) {
    return false;
  }
  unsigned bits = mix(seed ^ static_cast<unsigned>(position.query));
  bits = mix(bits ^ static_cast<unsigned>(position.head));
  bits = mix(bits ^ static_cast<unsigned>(key));
  return bits % 100 < DROP_PERCENT;
}

// The softmax so far: its largest score, and the sum of its weights relative to that.
struct RunningSoftmax {
  float maximum = kLowest;
  float total = 0.0F;

  // Returns the factor by which all earlier weights shrink.
  __device__ float raise_maximum(float tile_maximum) {
    const float raised = fmaxf(maximum, tile_maximum);
    const float factor = maximum == kLowest ? 0.0F : expf(maximum - raised);
    maximum = raised;
    total *= factor;
    return factor;
  }

  __device__ float weight_of(float score) const {
    return score == kLowest ? 0.0F : expf(score - maximum);
  }

  __device__ float log_sum() const { return maximum + logf(total); }
};

// This thread's share of the output row.
struct Accumulator {
  float sums[kElementsPerThread] = {};

  __device__ static int element_of(int slot) {
    return slot * THREADS + static_cast<int>(threadIdx.x);
  }

  __device__ void scale(float factor) {
    for (float& sum : sums) {
      sum *= factor;
    }
  }

  __device__ void add(const __half* row, float weight) {
    for (int slot = 0; slot < kElementsPerThread; ++slot) {
      const int element = element_of(slot);
      if (element < WIDTH) {
        sums[slot] = fmaf(weight, __half2float(row[element]), sums[slot]);
      }
    }
  }

  __device__ void store(__half* row) const {
    for (int slot = 0; slot < kElementsPerThread; ++slot) {
      const int element = element_of(slot);
      if (element < WIDTH) {
        row[element] = __float2half(sums[slot]);
      }
    }
  }
};

__device__ void add_tile(const __half* values, const float* weights, Position position,
                         int first_key, Accumulator& accumulator) {
  const int count = min(THREADS, KEYS - first_key);
  for (int key = 0; key < count; ++key) {
    const float weight = weights[key];
    if (weight != 0.0F) {
      accumulator.add(values + position.key_offset(first_key + key), weight);
    }
  }
}

extern "C" __global__ void __launch_bounds__(THREADS)
    attention(const __half* queries, const __half* keys, const __half* values, const float* gains,
              unsigned seed, __half* outputs, float* log_sums) {
  __shared__ float query[WIDTH];
  __shared__ float weights[THREADS];
  __shared__ float partials[kWarps];

  const Position position{static_cast<int>(blockIdx.x), static_cast<int>(blockIdx.y)};
  prepare_query(queries, gains, position, query, partials);

  RunningSoftmax softmax;
  Accumulator accumulator;
  for (int first_key = 0; first_key < KEYS; first_key += THREADS) {
    const int key = first_key + static_cast<int>(threadIdx.x);
    float score = kLowest;
    if (is_visible(position, key) && !is_dropped(position, key, seed)) {
      score = score_key(keys, query, position, key);
    }

    const float tile_maximum = reduce_block(score, Maximum{}, partials);
    accumulator.scale(softmax.raise_maximum(tile_maximum));
    const float weight = softmax.weight_of(score);
    weights[threadIdx.x] = weight;
    softmax.total += reduce_block(weight, Sum{}, partials);

    add_tile(values, weights, position, first_key, accumulator);
    __syncthreads();
  }

  accumulator.scale(1.0F / softmax.total);
  accumulator.store(outputs + position.query_offset());
  if (threadIdx.x == 0) {
    log_sums[position.query * HEADS + position.head] = softmax.log_sum();
  }
}
