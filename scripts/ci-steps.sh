# shellcheck shell=bash
# How .ci/run runs its steps: each under a time limit, in stages of up to two lanes that run side by side.
# A stage runs all its steps. If any failed, it then names them and ends the script.

ci_folder=$(mktemp -d)
side_lane=
running_step=
trap 'stop_steps; rm -rf "$ci_folder"' EXIT

# usage: step LIMIT COMMAND [ARGUMENT...]
step() {
    local limit=$1 started=$SECONDS status=0
    shift
    echo "=== $*"
    # In the background, because only `wait` lets a signal through to the traps.
    timeout --verbose --kill-after=30s "$limit" "$@" &
    running_step=$!
    wait "$running_step" || status=$?
    running_step=
    if ((status == 0)); then
        echo "=== took $((SECONDS - started)) s"
    else
        echo "=== FAILED with status $status after $((SECONDS - started)) s: $*" | tee -a "$ci_folder/failures"
    fi
}

# Starts a step, or a function of steps, in the side lane. What it prints is shown when the stage finishes.
beside() {
    (
        side_lane=
        trap stop_steps EXIT
        "$@"
    ) &>"$ci_folder/side-lane" &
    side_lane=$!
}

finish_stage() {
    if [[ -n $side_lane ]]; then
        wait "$side_lane" || echo "=== FAILED with status $?: the side lane" >>"$ci_folder/failures"
        side_lane=
        cat "$ci_folder/side-lane"
    fi
    if [[ -e $ci_folder/failures ]]; then
        echo "=== Look above for these:"
        cat "$ci_folder/failures"
        exit 1
    fi
    echo "=== passed so far, in $SECONDS s"
}

# timeout hands the signal on to all that its command has started.
stop_steps() {
    local pid
    for pid in $running_step $side_lane; do
        kill "$pid" 2>/dev/null || true
    done
    wait
}
