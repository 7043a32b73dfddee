#!/usr/bin/env bash
# Measures CUDA against OpenCL on the first GPU, and what the CUDA smoke test adds to a warm verdict.
# Exits 1 if a target is missed. Needs jq.
#
#   tests/bench/apis.sh [GPUCHECK [ROUNDS]]
set -euo pipefail

here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
gpucheck=${1:-$here/../../build/gpucheck}
rounds=${2:-7}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# ratios LABEL ARGUMENTS...: each rate through both APIs, from one run that passed.
ratios() {
  "$gpucheck" bench --json --api all --device gpu --no-comparison "${@:2}" | jq -c --arg name "$1" '
    (.devices[] | select(.id == "cuda:0") | .same_as) as $first
    | def rates($id): [.results[] | select(.device == $id)
        | if .figures == [] then {key: $name, value: .throughput.value}
          else .figures[] | {key: .name, value} end] | from_entries;
    rates($first) as $opencl | rates("cuda:0") | to_entries[]
    | select(.value != null and (.key | startswith("pageable") | not))
    | {name: .key, cuda: .value, opencl: $opencl[.key]}'
}

# seconds ARGUMENTS...
seconds() {
  local start=$EPOCHREALTIME
  "$gpucheck" "$@" >/dev/null
  jq -n "${EPOCHREALTIME/,/.} - ${start/,/.}"
}

{
  ratios "12 fixings" --fixings 12 --sigma 0.31 --no-include-spot --paths 4G
  ratios "256 fixings" --fixings 256 --sigma 0.31 --no-include-spot --paths 200M
  ratios "" compute memory transfer
} >"$work/rates"

"$gpucheck" >/dev/null
for ((round = 0; round < rounds; round++)); do
  seconds --api opencl >>"$work/without"
  seconds >>"$work/with"
done

jq -nr --slurpfile rates "$work/rates" --slurpfile with "$work/with" --slurpfile without "$work/without" '
  def median: sort | .[length / 2 | floor];
  def rounded: . * 1000 | round / 1000;
  ($rates[] | (.cuda / .opencl) as $ratio
    | "\(.name): CUDA \(.cuda / 1e9 | rounded) G, OpenCL \(.opencl / 1e9 | rounded) G, ratio \($ratio | rounded)"
      + (if $ratio < 0.95 then ", missed" else "" end)),
  ((($with | median) - ($without | median)) as $added
    | "warm verdict: \($with | median | rounded) s, of which the CUDA smoke test adds \($added | rounded) s"
      + (if $added > 0.3 then ", missed" else "" end))' | tee "$work/table"
! grep -q missed "$work/table"
