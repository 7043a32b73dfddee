// The memory tests of `stress`: fill memory with a pattern of 64-bit words, and later compare.
// Addresses run on across all the buffers, so that buffers which alias each other are detected.
#include "inline.cl"

#define GROUP_PAIRS 4096  // pairs of words that a work-group covers
#define RECORDS 16

enum { ADDRESS, WALKING, RANDOM };

typedef struct {
  uint groups;  // that have compared their words
  uint wrong_words;
  uint claimed_records;
  uint nonce;  // written by the host when it cleared the log
  struct {
    ulong address, expected, found;
  } records[RECORDS];
} Log;

INLINE ulong word_at(ulong address, uint pattern, ulong key) {
  if (pattern == ADDRESS) return address ^ key;
  if (pattern == WALKING) return rotate(key, address / 8);
  // SplitMix64 (Steele, Lea and Flood, 2014).
  ulong bits = key + (address / 8 + 1) * 0x9E3779B97F4A7C15ul;
  bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9ul;
  bits = (bits ^ bits >> 27) * 0x94D049BB133111EBul;
  return bits ^ bits >> 31;
}

INLINE ulong2 pair_at(ulong address, uint pattern, ulong key) {
  return (ulong2)(word_at(address, pattern, key), word_at(address + 8, pattern, key));
}

// Both kernels start `offset` bytes into a buffer, at `address`.
kernel void fill(global ulong2* buffer, ulong offset, ulong address, uint pattern, ulong key) {
  const ulong first = (ulong)get_group_id(0) * GROUP_PAIRS;
  for (uint i = get_local_id(0); i < GROUP_PAIRS; i += get_local_size(0)) {
    buffer[offset / 16 + first + i] = pair_at(address + 16 * (first + i), pattern, key);
  }
}

INLINE void record(global Log* log, ulong address, ulong expected, ulong found) {
  const uint slot = atomic_inc(&log->claimed_records);
  if (slot >= RECORDS) return;
  log->records[slot].address = address;
  log->records[slot].expected = expected;
  log->records[slot].found = found;
}

kernel void compare(global const ulong2* buffer, ulong offset, ulong address, uint pattern,
                    ulong key, global Log* log) {
  const ulong first = (ulong)get_group_id(0) * GROUP_PAIRS;
  uint wrong = 0;
  for (uint i = get_local_id(0); i < GROUP_PAIRS; i += get_local_size(0)) {
    const ulong here = address + 16 * (first + i);
    const ulong2 found = buffer[offset / 16 + first + i];
    const ulong2 expected = pair_at(here, pattern, key);
    // Log only two per work-item: a dead chip would otherwise contend for the log for seconds.
    if (found.x != expected.x && wrong++ < 2) record(log, here, expected.x, found.x);
    if (found.y != expected.y && wrong++ < 2) record(log, here + 8, expected.y, found.y);
  }
  if (wrong > 0) atomic_add(&log->wrong_words, wrong);
  if (get_local_id(0) == 0) atomic_inc(&log->groups);
}
