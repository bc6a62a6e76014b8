// Two plain CPU decoders in double precision: prefix beam search, and enumeration of every path.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <utility>
#include <vector>
#include <warpfuzz/layout.hpp>

#include "log_space.hpp"

namespace reference {

using Prefix = std::vector<int>;
using Scores = std::map<Prefix, double>;

struct Utterance {
  const float* log_probs;  // [frames, vocabulary]
  int frames;
  int vocabulary;
  int blank;
  float skip_threshold;

  // In a skipped frame nothing but the blank is possible.
  double log_prob(int frame, int token) const {
    const float* row = log_probs + static_cast<size_t>(frame) * vocabulary;
    return token != blank && row[blank] > skip_threshold ? kLogZero : row[token];
  }
};

struct Decoded {
  Scores scores;
  // The least by which a kept prefix ever beat a dropped one. Where that is within rounding error,
  // another decoder may rightly keep other prefixes.
  double margin = -kLogZero;
};

inline Decoded beam_search(const Utterance& utterance, size_t width) {
  struct Paths {
    double in_blank = kLogZero;
    double in_token = kLogZero;
    double total() const { return log_add(in_blank, in_token); }
  };
  Decoded decoded;
  std::map<Prefix, Paths> beam{{{}, {0, kLogZero}}};
  for (int t = 0; t < utterance.frames; ++t) {
    // A prefix in the beam with a token after it, or with the blank if it stays as it is.
    struct Candidate {
      double score;
      const Prefix* prefix;
      int token;
    };
    const auto extended = [&](const Prefix& prefix, const Paths& paths, int token) {
      const bool repeat = !prefix.empty() && prefix.back() == token;
      return (repeat ? paths.in_blank : paths.total()) + utterance.log_prob(t, token);
    };

    std::map<Prefix, Paths> stayed;
    std::map<Prefix, std::vector<int>> children;
    for (const auto& [prefix, paths] : beam) {
      Paths& next = stayed[prefix];
      next.in_blank = paths.total() + utterance.log_prob(t, utterance.blank);
      if (prefix.empty()) continue;
      next.in_token = paths.in_token + utterance.log_prob(t, prefix.back());
      const auto parent = beam.find(Prefix(prefix.begin(), prefix.end() - 1));
      if (parent == beam.end()) continue;
      next.in_token =
          log_add(next.in_token, extended(parent->first, parent->second, prefix.back()));
      children[parent->first].push_back(prefix.back());
    }

    std::vector<Candidate> candidates;
    for (const auto& [prefix, paths] : beam) {
      const std::vector<int>& merged = children[prefix];
      for (int token = 0; token < utterance.vocabulary; ++token) {
        if (std::find(merged.begin(), merged.end(), token) != merged.end()) continue;
        const double score =
            token == utterance.blank ? stayed[prefix].total() : extended(prefix, paths, token);
        if (score > kLogZero) candidates.push_back({score, &prefix, token});
      }
    }
    std::partial_sort(candidates.begin(),
                      candidates.begin() + std::min(width + 1, candidates.size()), candidates.end(),
                      [](const Candidate& a, const Candidate& b) { return a.score > b.score; });
    if (candidates.size() > width) {
      const double gap = candidates[width - 1].score - candidates[width].score;
      decoded.margin = std::min(decoded.margin, gap);
      candidates.resize(width);
    }

    std::map<Prefix, Paths> next;
    for (const Candidate& candidate : candidates) {
      Prefix prefix = *candidate.prefix;
      if (candidate.token == utterance.blank) {
        next[prefix] = stayed[prefix];
      } else {
        prefix.push_back(candidate.token);
        next[prefix] = {kLogZero, candidate.score};
      }
    }
    beam = std::move(next);
  }
  for (const auto& [prefix, paths] : beam) decoded.scores[prefix] = paths.total();
  return decoded;
}

// The exact score of every prefix, from every path over `tokens`, which include the blank.
inline Scores enumerate_paths(const Utterance& utterance, const std::vector<int>& tokens) {
  Scores scores;
  const std::vector<int64_t> choices(utterance.frames, static_cast<int64_t>(tokens.size()));
  warpfuzz::for_each_index(choices, [&](const warpfuzz::Index& path) {
    Prefix prefix;
    double score = 0;
    for (int t = 0; t < utterance.frames; ++t) {
      const int token = tokens[path[t]];
      score += utterance.log_prob(t, token);
      if (token != utterance.blank && (t == 0 || path[t] != path[t - 1])) prefix.push_back(token);
    }
    if (score == kLogZero) return;
    double& sum = scores.try_emplace(prefix, kLogZero).first->second;
    sum = log_add(sum, score);
  });
  return scores;
}

}  // namespace reference
