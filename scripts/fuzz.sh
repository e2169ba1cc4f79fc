#!/usr/bin/env bash
# Fuzzes the LuNA front end with clang's libFuzzer. What it learns, and any input that fails, stays in build/fuzz.
# usage: fuzz.sh [LIBFUZZER-OPTION]...
set -euo pipefail
cd "$(dirname "$0")/.."

folder=${PARLENS_BUILD:-build}/fuzz
mkdir -p "$folder/corpus"
# stb_ds shifts signed bytes in its hash function.
clang -g -O1 -D_GNU_SOURCE -fsanitize=fuzzer,address,undefined -fno-sanitize=shift -fno-sanitize-recover=all \
    -Isrc -isystem /usr/include/stb -o "$folder/luna_fuzzer" \
    tests/unit/fuzz/luna_fuzzer.c src/lang/luna/syntax/*.c src/base/{containers,error,memory,spelling,text}.c
cp tests/unit/fuzz/everything.fa "$folder/corpus"
"$folder/luna_fuzzer" -dict=tests/unit/fuzz/luna.dict -artifact_prefix="$folder/" -max_len=4096 -timeout=20 \
    -max_total_time=120 "$@" "$folder/corpus"
