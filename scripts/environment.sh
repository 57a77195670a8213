# Sourced by scripts/lab and scripts/test: the Python environment in .venv.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
venv=$root/.venv
export OPENVINO_TELEMETRY_OPTOUT=1
# pip is told not to compile, so without this every process would compile torch anew.
unset PYTHONDONTWRITEBYTECODE

fail() {
    echo "$0: $*" >&2
    exit 1
}

find_python() {
    local python
    for python in ${PYTHON:-python3 python3.13 python3.12 python3.11}; do
        if "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
            echo "$python"
            return
        fi
    done
    fail "Python 3.11 or later is needed. Install it, or set PYTHON to its path."
}

# install_extras EXTRAS: does nothing if they were installed since pyproject.toml last changed.
install_extras() {
    local stamp=$venv/.installed-$1 wanted python
    wanted="$root $(cksum <"$root/pyproject.toml")"
    [[ -f $stamp && $(<"$stamp") == "$wanted" ]] && return

    if ! "$venv/bin/python" -c 'import pip' 2>/dev/null; then
        python=$(find_python)
        "$python" -m venv "$venv" || fail "Cannot create $venv. On Debian and Ubuntu, install python3-venv."
    fi
    echo "Installing graphlab[$1] into $venv. The first time takes a few minutes."
    # torch comes first, so that no other package picks its version. Most modules are never imported, so
    # compiling them all would only cost time.
    "$venv/bin/python" -m pip install --quiet --no-compile torch==2.13.0
    "$venv/bin/python" -m pip install --quiet --no-compile --editable "$root[$1]"
    echo "$wanted" >"$stamp"
}
