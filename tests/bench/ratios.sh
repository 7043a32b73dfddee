#!/usr/bin/env bash
# Measures gpucheck against the two baselines in this folder, and how long it takes to start.
# Each ratio is the median over ROUNDS rounds in which baseline and gpucheck alternate.
# Exits 1 if a target is missed. Needs g++ and jq, and nvcc for the GPU rows.
# With RELEASE, a build of an earlier release, its GPU rates, its verdict and its report are
# measured in turn too.
#
#   tests/bench/ratios.sh [GPUCHECK [ROUNDS [RELEASE]]]
set -euo pipefail
shopt -s inherit_errexit

here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
gpucheck=${1:-$here/../../build/gpucheck}
rounds=${2:-5}
release=${3:-}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# rate DEVICE FIXINGS [PROGRAM]: steps per second on the baselines' own job. A wrong result ends the
# script.
rate() {
  "${3:-$gpucheck}" bench --json --device "$1" --fixings "$2" --sigma 0.31 --no-include-spot |
    jq -e '[.results[] | select(.requested) | .throughput.value] | max'
}

# baseline FIXINGS: the best rate in the last baseline run.
baseline() {
  jq -se "map(select(.fixings == $1) | .steps_per_second) | max" "$work/baseline"
}

# record NAME TARGET VALUE VALUE_TO_BEAT [UNIT]
record() {
  jq -nc --arg name "$1" --argjson target "$2" --argjson own "$3" --argjson other "$4" \
    --arg unit "${5:-G steps/s}" '{$name, $target, $own, $other, $unit}' >>"$work/rows"
}

# compare NAME TARGET DEVICE FIXINGS
compare() {
  local own other
  own=$(rate "$3" "$4")
  other=$(baseline "$4")
  record "$1, $4 fixings" "$2" "$own" "$other"
  if [[ $3 == gpu && -n $release ]]; then
    other=$(rate gpu "$4" "$release")
    record "GPU / the release, $4 fixings" 0.98 "$own" "$other"
  fi
}

# seconds NAME LIMIT COMMAND...
seconds() {
  local taken
  taken=$(duration "${@:3}")
  jq -nc --arg name "$1" --argjson limit "$2" --argjson seconds "$taken" \
    '{$name, $limit, $seconds}' >>"$work/times"
}

has() { "$gpucheck" list --device "$1" >/dev/null; }

measure_gpu() {
  local round fixings eleven twelve
  nvcc -O3 -use_fast_math -arch=native "$here/asian_curand.cu" -o "$work/curand"
  for ((round = 0; round < rounds; round++)); do
    "$work/curand" >"$work/baseline"
    for fixings in 12 256; do
      compare "GPU by OpenCL / cuRAND" 1.55 gpu $fixings
      compare "GPU by CUDA / cuRAND" 1.55 cuda:0 $fixings
    done
    eleven=$(rate gpu 11)
    twelve=$(rate gpu 12)
    record "GPU, 11 / 12 fixings" 0.9 "$eleven" "$twelve"
  done
}

measure_cpu() {
  local round fixings
  g++ -O3 -ffast-math -march=native -fopenmp "$here/asian_openmp.cpp" -o "$work/openmp"
  for ((round = 0; round < rounds; round++)); do
    "$work/openmp" >"$work/baseline"
    for fixings in 12 256; do
      compare "host / OpenMP" 3 host $fixings
      if has cpu; then compare "OpenCL CPU / OpenMP" 3 cpu $fixings; fi
    done
  done
}

measure_start() {
  local round caches
  for ((round = 0; round < rounds; round++)); do
    caches=(env "POCL_CACHE_DIR=$work/pocl$round" "CUDA_CACHE_PATH=$work/cuda$round")
    seconds "verdict, no cached kernels" 5 "${caches[@]}" "$gpucheck"
    seconds "verdict, warm" 1.4 "${caches[@]}" "$gpucheck"
    seconds "list" 1 "$gpucheck" list
  done
}

# duration COMMAND...
duration() {
  local start=$EPOCHREALTIME
  "$@" >/dev/null
  jq -n "${EPOCHREALTIME/,/.} - ${start/,/.}"
}

# against_release COMMAND MOST_RATIO ROUNDS, with the kernels cached. Each ratio is of the release's time to
# gpucheck's, so that more is better in every row.
against_release() {
  local round old new
  "$release" "$1" --json >/dev/null
  "$gpucheck" "$1" --json >/dev/null
  for ((round = 0; round < $3; round++)); do
    old=$(duration "$release" "$1" --json)
    new=$(duration "$gpucheck" "$1" --json)
    record "$1, the release's time / ours" "$(jq -n "1 / $2")" "$old" "$new" s
  done
}

measure_compare() {
  local round
  jq '.results |= [.[1]] | range(10000) as $n | .system.hostname = "n\($n)"' \
    "$here/../data/saved/schema1-bench.json" >"$work/runs"
  for ((round = 0; round < rounds; round++)); do
    seconds "compare, 10,000 runs" 5 "$gpucheck" compare "$work/runs"
  done
}

touch "$work/rows" "$work/times"
"$gpucheck" list || true
if has gpu; then
  measure_start
  if [[ -n $release ]]; then
    against_release check 1 "$rounds"
    against_release report 0.7 3
  fi
  if command -v nvcc >/dev/null; then measure_gpu; else echo "No nvcc: no cuRAND rows."; fi
fi
measure_cpu
measure_compare

echo
jq -rn --slurpfile rows "$work/rows" --slurpfile times "$work/times" '
  def median: sort | (.[(length - 1) / 2 | floor] + .[length / 2 | floor]) / 2;
  def show: . * 100 | round / 100;
  def range_of: "\(median | show) (\(min | show) to \(max | show))";
  def mark(met): if met then "met   " else "MISSED" end;
  ($rows | group_by(.name)[] | map(.own / .other) as $ratios | (if .[0].unit == "s" then 1 else 1e9 end) as $scale
    | "\(mark(($ratios | median) >= .[0].target)) \(.[0].name): \($ratios | range_of), "
      + "target \(.[0].target | show); \(map(.own / $scale) | median | show) against "
      + "\(map(.other / $scale) | median | show) \(.[0].unit)"),
  ($times | group_by(.name)[] | map(.seconds) as $seconds
    | "\(mark(($seconds | median) < .[0].limit)) \(.[0].name): \($seconds | range_of) s, "
      + "limit \(.[0].limit)")' | tee "$work/table"
! grep -q MISSED "$work/table"
