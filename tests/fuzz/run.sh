#!/bin/sh
# Usage: run.sh PROGRAM FUZZER FOLDER TARGET SECONDS
# Seeds one target's corpus, in FOLDER, and fuzzes it there. A finding is left as crash-* or the like.
set -eu
program=$1 fuzzer=$2 target=$4 seconds=$5 root=$PWD
mkdir -p "$3/corpus"
cd "$3"
cp "$root/tests/fuzz/rich.json" .
"$program" schema | grep -o '"[a-z_]*"' | tr -d '"' | sort -u | sed 's/.*/"&"/' >words
"$program" sweep --help | grep -o -- '--[a-z-]*' | sort -u | sed 's/.*/"&"/' >>words
printf '"%s"\n' 1e38 1e-38 1e308 2147483647 1e9 log: nan >>words

small='{"cloth": {"num_width_points": 3, "num_height_points": 3}, "sphere": {}}'
echo "$small" >small.json
"$program" small.json --steps 60 --no-render --export pc2 --out small --quiet
cp small/rest.obj .
"$program" rich.json --steps 200 --passes flow --out rich --quiet 2>/dev/null

case $target in
scene) cp rich.json small.json "$root"/scenes/*.json "$root"/tests/golden/*.json corpus/ ;;
arguments)
    printf '%s\n' --set cloth.0.fabric.bend=1e-4 --set 'box.half_extents.1=2' --size 9x9 --shard 1/3 >corpus/set
    printf '%s\n' --vary 'cloth.1.pinned=[],[[0,0]],"a,b"' --times 0,1 --passes uv,flow >corpus/vary
    printf '%s\n' --random 'wind.velocity=log:[1,1,1]:[2,2,2]' --random simulation.seed=0:9 --count 9 >corpus/random
    ;;
obj) cp rest.obj "$root"/tests/golden/assets/*.obj corpus/ ;;
gltf) PYTHONPATH=$root/tests/e2e /usr/bin/python3 -B "$root/tests/fuzz/gltf_seeds.py" corpus >words ;;
pattern)
    cp "$root"/scenes/patterns/*.json corpus/
    printf '"%s"\n' circle cubic right_wrong absolute normalize_panel_translation '[30,1,0]' 1e-9 -1 >words
    ;;
pc2) cp small/cloth.pc2 corpus/ ;;
checkpoint) cp rich/checkpoint.bin corpus/ ;;
table) cp rich/frames.csv corpus/rich && cp small/frames.csv corpus/small ;;
esac

if FUZZ_TARGET=$target "$fuzzer" corpus -dict=words -max_total_time="$seconds" -timeout=25 2>log; then
    echo "$target: $(tail -n 1 log)"
else
    tail -n 40 log
    exit 1
fi
