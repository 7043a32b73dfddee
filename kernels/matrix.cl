// Two square byte matrices, each cut into four sectors by its diagonals. A's top sector changes
// places with B's bottom one, mirrored top to bottom, and A's left with B's right, mirrored left to
// right. The diagonals belong to no sector.
//
// A row only ever trades with its mirror image and the same two rows of the other matrix, so a tile
// is a list of such bands: the rows A[d], A[size-1-d], B[d], B[size-1-d], each padded to `pitch`.
#include "inline.cl"

#define CHUNK 16  // bytes of each row that one work-item moves

enum { A_UPPER, A_LOWER, B_UPPER, B_LOWER, ROWS };

INLINE uchar exchanged(global const uchar* band, uint row, uint column, uint depth, uint size,
                       uint pitch) {
  const uint mirror = size - 1 - column;
  const bool is_a = row < B_UPPER;
  if (column >= size) return band[row * pitch + column];
  if (is_a ? column < depth : mirror < depth) return band[(row ^ 2) * pitch + mirror];
  const bool is_between = column > depth && mirror > depth;
  if (is_between && (row == A_UPPER || row == B_LOWER)) row ^= 3;
  return band[row * pitch + column];
}

// The band at index n of the tile has depth `first_depth + n`, and `band_groups` work-groups.
kernel void exchange(global const uchar* restrict source, global uchar* restrict target,
                     uint first_depth, uint size, uint pitch, uint band_groups) {
  const uint place = (uint)get_group_id(0) / band_groups;
  const uint column = (((uint)get_group_id(0) - place * band_groups) * (uint)get_local_size(0) +
                       (uint)get_local_id(0)) *
                      CHUNK;
  if (column >= size) return;
  const uint depth = first_depth + place;
  const uint end = column + CHUNK;
  global const uchar* band = source + (size_t)place * ROWS * pitch;
  global uchar* out = target + (size_t)place * ROWS * pitch + column;

#define STRAIGHT(row) (*(global const uint4*)(band + (row)*pitch + column))
#define MIRRORED(row) as_uint4(vload16(0, band + (row)*pitch + size - end).sfedcba9876543210)
  uint4 rows[ROWS];
  if (end <= depth) {
    rows[A_UPPER] = MIRRORED(B_UPPER);
    rows[A_LOWER] = MIRRORED(B_LOWER);
    rows[B_UPPER] = STRAIGHT(B_UPPER);
    rows[B_LOWER] = STRAIGHT(B_LOWER);
  } else if (column > depth && end + depth < size) {
    rows[A_UPPER] = STRAIGHT(B_LOWER);
    rows[A_LOWER] = STRAIGHT(A_LOWER);
    rows[B_UPPER] = STRAIGHT(B_UPPER);
    rows[B_LOWER] = STRAIGHT(A_UPPER);
  } else if (column + depth >= size && end <= size) {
    rows[A_UPPER] = STRAIGHT(A_UPPER);
    rows[A_LOWER] = STRAIGHT(A_LOWER);
    rows[B_UPPER] = MIRRORED(A_UPPER);
    rows[B_LOWER] = MIRRORED(A_LOWER);
  } else {
    // A diagonal or the row's end lies in this chunk.
    for (uint i = 0; i < CHUNK; ++i) {
      for (uint row = 0; row < ROWS; ++row) {
        out[row * pitch + i] = exchanged(band, row, column + i, depth, size, pitch);
      }
    }
    return;
  }
#pragma unroll
  for (uint row = 0; row < ROWS; ++row) *(global uint4*)(out + row * pitch) = rows[row];
}
