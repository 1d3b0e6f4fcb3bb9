#!/usr/bin/env bash
# Gradescope runs this for each submission, in a new container.
set -euo pipefail
home="${AUTOGRADER_HOME:-/autograder}"
mkdir -p "$home/results"
chmod -R go-w "$home/results" "$home/source"
chmod 600 "$home/source/assignment.json"
chmod -f 600 "$home/submission_metadata.json" || true # it holds earlier results, hidden ones too
chmod -R a+rX "$home/submission"
export PATH="$home/venv/bin:$PATH"
exec python -P -m autograder.classroom.lms.gradescope.container "$home"
