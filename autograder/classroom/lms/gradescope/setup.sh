#!/usr/bin/env bash
# Gradescope runs this once, as root, to build the image.
set -euo pipefail
umask 022
home="${AUTOGRADER_HOME:-/autograder}"
cd "$home/source"
chmod 600 assignment.json # the hidden tests

# The image's own Python may be too old for the course. uv then fetches a newer one.
if ! python3 -m pip --version >/dev/null 2>&1; then
    apt-get update
    DEBIAN_FRONTEND=noninteractive apt-get install -y python3-pip
fi
python3 -m pip install --quiet --target "$home/tools" 'uv>=0.5,<1'
export UV_PYTHON_INSTALL_DIR="$home/python" UV_NO_CACHE=1
"$home/tools/bin/uv" venv --no-project --python @PYTHON@ "$home/venv"
"$home/tools/bin/uv" pip install --quiet --compile-bytecode --python "$home/venv" -r requirements.txt
"$home/venv/bin/python" -P -c 'import autograder.classroom.lms.gradescope.container'
