#!/usr/bin/env bash
# Gradescope runs this for each submission, in a new container.
set -euo pipefail
minutes=10 # the assignment's autograder timeout
home="${AUTOGRADER_HOME:-/autograder}"
mkdir -p "$home/results"
echo '{"score": 0, "output": "Grading was cut off before any result was known. Please tell the staff."}' \
    >"$home/results/results.json"
chmod -R go-w "$home/results" "$home/source"
chmod 600 "$home/source/assignment.json"
chmod -f 600 "$home/submission_metadata.json" || true # it holds earlier results, hidden ones too
export PATH="$home/venv/bin:$PATH"
exec python -P -m autograder.classroom.lms.gradescope.container "$home" "$minutes"
